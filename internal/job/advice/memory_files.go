package advice

import (
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	// Fewer file pages than this are the programs' own code, and fit in the headroom.
	minReusedBytes = 64 * mib
	// A cache is in use if the job read this many times its size.
	rereadFactor = 2
)

// reusedBytes is the file pages that the job kept using, beyond its working peak. The kernel can drop
// them, but a job that has no room for them reads them again and again, and runs out of time.
func (j *job) reusedBytes() uint64 {
	var all uint64
	for _, n := range j.nodes {
		if all = max(all, opt.Value(n.MemWithReusedPeakBytes)); j.rereadItsCache(n) {
			all = max(all, n.MemPeakBytes)
		}
	}
	for _, p := range j.Programs { // an older log has mapped pages only here
		all = max(all, p.RSSPeakBytes/max(p.ProcsPeak, 1))
	}
	if peak := j.memoryPeak(); peak > 0 && all >= peak+minReusedBytes {
		return all - peak
	}
	return 0
}

// rereadItsCache goes by the bytes read, since not every kernel moves pages that are read again to its active list.
func (j *job) rereadItsCache(n *node) bool {
	if n.MemScope != schema.ScopeJob || n.MemPeakBytes <= n.peak() {
		return false
	}
	each := func(total uint64) float64 { return float64(total) / float64(len(j.nodes)) }
	cache, fetched := float64(n.MemPeakBytes-n.peak()), each(j.IOReadBytesTotal)
	// A full cache says nothing of how much passed through it, and network file systems may not count that either.
	if float64(n.MemPeakBytes) > tightShare*float64(j.limit(n)) && fetched < cache/2 {
		return false
	}
	read := each(opt.Value(j.IOReadSyscallBytes)) - each(opt.Value(j.IOWriteSyscallBytes)) // what a pipe carries is in both
	return read >= rereadFactor*max(cache, fetched)
}
