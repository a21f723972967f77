package summary

import (
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// sinceJobStart continues a cgroup's totals through a segment. It returns nil unless the job was attached to.
func sinceJobStart(earlier *schema.CgroupTotals, s *segment, used *usage) *schema.CgroupTotals {
	if s.Start.BeforeAttach != nil {
		earlier = s.Start.BeforeAttach // it includes the earlier segments
	}
	if earlier == nil {
		return nil
	}
	added := schema.CgroupTotals{CgroupIOReadBytes: used.CgroupIOReadBytesTotal, CgroupIOWriteBytes: used.CgroupIOWriteBytesTotal}
	if earlier.CPUCoreSeconds != nil {
		added.CPUCoreSeconds = &used.CPUCoreSeconds
	}
	if earlier.MemPeakBytes != nil {
		added.MemPeakBytes = new(s.cgroupPeakBytes)
	}
	return addCgroupTotals(earlier, &added)
}

func addCgroupTotals(a, b *schema.CgroupTotals) *schema.CgroupTotals {
	if a == nil && b == nil {
		return nil
	}
	x, y := opt.Value(a), opt.Value(b)
	sum := &schema.CgroupTotals{
		CPUCoreSeconds:    opt.Sum(x.CPUCoreSeconds, y.CPUCoreSeconds),
		MemPeakBytes:      opt.Max(x.MemPeakBytes, y.MemPeakBytes),
		CgroupIOReadBytes: opt.Sum(x.CgroupIOReadBytes, y.CgroupIOReadBytes), CgroupIOWriteBytes: opt.Sum(x.CgroupIOWriteBytes, y.CgroupIOWriteBytes),
	}
	if sum.CPUCoreSeconds != nil {
		sum.CPUCoreSeconds = new(metric.Round(*sum.CPUCoreSeconds, 6))
	}
	return sum
}
