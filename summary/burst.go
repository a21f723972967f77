package summary

import "github.com/jobmon/jobmon/schema"

// burst finds working memory that came and went between two samples. The
// kernel's peak has it, mixed with page cache. Cache changes slowly, so what a
// new peak holds beyond the cache on either side of it is taken for working memory.
//
// A process tree has only the peak of its largest process, mixed with the files that it has mapped.
type burst struct {
	peak, cache, highest uint64
}

func (b *burst) newSegment() { b.peak, b.cache = 0, 0 }

func (b *burst) add(s *schema.Sample) {
	switch {
	case s.MemWorkingBytes == nil:
	case s.CgroupMemBytes == nil:
		b.addTree(s)
	case s.CgroupMemPeakBytes != nil:
		b.addGroup(s)
	}
}

// addTree goes by the sample before, since the peak comes when its process has gone.
func (b *burst) addTree(s *schema.Sample) {
	if peak := s.RSSLargestProcessBytes; peak != nil {
		b.highest = max(b.highest, *peak-min(b.cache, *peak))
	}
	// What is summed over many processes may be no one process's.
	b.cache = (s.RSSBytesSum - min(*s.MemWorkingBytes, s.RSSBytesSum)) / max(s.NProcs, 1)
}

func (b *burst) addGroup(s *schema.Sample) {
	peak, cache := *s.CgroupMemPeakBytes, *s.CgroupMemBytes-min(*s.MemWorkingBytes, *s.CgroupMemBytes)
	if peak > b.peak {
		b.highest = max(b.highest, peak-min(max(cache, b.cache), peak))
	}
	b.peak, b.cache = peak, cache
}

// above returns the highest burst if it is clearly more than the sampled peak.
func (b *burst) above(sampled *uint64) *uint64 {
	if sampled == nil || b.highest <= *sampled+*sampled/10 {
		return nil
	}
	return new(b.highest)
}
