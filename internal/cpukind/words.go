package cpukind

import (
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

// DescribeWork gives cpu_work_pct in words, where waiting makes it differ from the share that was used.
func DescribeWork(m *schema.Merged) string {
	if m.CPUWorkPct == nil || m.Profile == nil {
		return ""
	}
	if s := FromShares(&m.Profile.ProfileShares); s.Waiting() < 0.05*s.Total() {
		return ""
	}
	return human.Percent(*m.CPUWorkPct) + " without MPI and waiting"
}

// LabelOf returns the label of the kind that has the key.
func LabelOf(key string) string {
	for kind := range Count {
		if kind.Key() == key {
			return kind.Label()
		}
	}
	return key
}

// GPUWaitNote explains a CPU that spins on a GPU, which is no fault. It is empty unless that took a real share.
func GPUWaitNote(p *schema.Profile) string {
	if p.Kinds.GPUWait < 20 {
		return ""
	}
	return "A CPU spins while it waits for its GPU. That is normal, and a faster CPU would not help."
}
