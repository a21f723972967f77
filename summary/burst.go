package summary

import "github.com/jobmon/jobmon/schema"

// burst finds working memory that came and went between two samples. The
// kernel's peak has it, mixed with page cache. Cache changes slowly, so what a
// new peak holds beyond the cache on either side of it is taken for working memory.
type burst struct {
	peak, cache, highest uint64
}

func (b *burst) newSegment() { b.peak, b.cache = 0, 0 }

func (b *burst) add(s *schema.Sample) {
	if s.CgroupMemPeakBytes == nil || s.CgroupMemBytes == nil || s.MemWorkingBytes == nil {
		return
	}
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
