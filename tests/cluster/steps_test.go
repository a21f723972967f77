package cluster

import (
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/tests/rig"
)

func steps(o outcome) {
	job := o.job()
	m := job.Whole(o.T, "completed", "n1", "n2")
	var got []string
	for _, step := range m.Steps {
		got = append(got, fmt.Sprint(step.Name, " on ", step.Nodes))
	}
	if strings.Join(got, ", ") != "align on 2, bash loop.sh on 1" {
		o.Fatalf("the steps are %q", got)
	}
	align, loop := m.Steps[0], m.Steps[1]
	rig.Between(o.T, "the first step's memory", *align.MemWorkingPeakBytesMaxNode, 200*mib, 260*mib)
	rig.Between(o.T, "the second step's memory", *loop.MemWorkingPeakBytesMaxNode, 1, 40*mib)
	rig.Between(o.T, "the second step's time", loop.DurationSec, 2, m.DurationSec)
	rig.Between(o.T, "the second step's CPU time", *loop.CPUCoreSeconds, 0.5, m.CPUCoreSeconds)
	sum := *m.UnattributedCPUSec
	for _, program := range m.Programs {
		sum += program.CPUSec
	}
	rig.Between(o.T, "the programs and the rest", sum, m.CPUCoreSeconds-0.001, m.CPUCoreSeconds+0.001)
	want(o, "an argument is in the summary", strings.Contains(fmt.Sprint(m.Programs, m.Stages), "SECRET"), false)
}
