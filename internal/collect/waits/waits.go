// Package waits records what a quiet job's threads are waiting in: their state and kernel wait
// channel, and their Python stacks if py-spy can read them. It never pauses the job.
package waits

import (
	"strings"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/stall"
	"github.com/jobmon/jobmon/schema"
)

// maxThreads bounds the files that are read, at two for each.
const maxThreads = 128

// Read returns the threads of some processes in groups, and how many are in none.
func Read(fs procfs.FS, members []procfs.Member) (groups []schema.Wait, omitted uint64) {
	groups = []schema.Wait{}
	var all, listed uint64
	var buffer kernelfile.Buffer
	left, stride := maxThreads, max((len(members)+maxThreads-1)/maxThreads, 1)
	for i, m := range members {
		if all += m.Threads; left <= 0 || i%stride != 0 { // of many processes, an even sample is read
			continue
		}
		// Each process gets its share, so that one with very many threads does not hide the rest.
		threads := fs.ThreadWaits(m, max(left*stride/max(len(members)-i, stride), 1), &buffer)
		left -= len(threads)
		for _, t := range threads {
			groups = stall.AddWait(groups, schema.Wait{Program: strings.ToValidUTF8(m.Name(), "\uFFFD"), State: t.State, Channel: t.Channel, Threads: 1})
		}
	}
	for _, g := range groups {
		listed += g.Threads
	}
	return groups, all - min(listed, all)
}
