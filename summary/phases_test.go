package summary

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

func outline(phases []schema.Phase) (lines []string) {
	for _, p := range phases {
		lines = append(lines, fmt.Sprintf("%s %v-%v %vs cpu=%v nodes=%d", p.Name, p.Start-epoch, p.End-epoch, p.DurationSec, opt.Or(p.CPUCoreSeconds, -1), p.Nodes))
	}
	return lines
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestPhasesAddUpOverNodesAndRepeat(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0).busy(1, 100, 100).mark("solve", 0).busy(1, 400, 400).mark("write", 0).busy(1, 0).mark("solve", 0).busy(1, 200).end(0)
	j.start("b", 0).busy(1, 0, 0).mark("solve", 0).busy(1, 200, 200).mark("write", 0).busy(1, 50, 50).end(0)
	m := j.merge()
	same(t, outline(m.Phases), []string{
		"(unmarked) 0-2 2s cpu=2 nodes=2", "solve 2-4 2s cpu=12 nodes=2", "write 4-6 2s cpu=1 nodes=2", "solve 5-6 1s cpu=2 nodes=1",
	})
	expect(t, "efficiency", m.Phases[1].CPUEfficiencyPctAvg, 75, "working", m.Phases[1].MemWorkingPeakBytesMaxNode, 200*mib,
		"memory", m.Phases[2].MemPeakBytesMaxNode, 50*mib, "GPU", m.Phases[1].GPUUtilPctAvg, nil, "I/O", m.Phases[1].IOReadBytes, nil)
	j.save()
	saved, _ := FromSummaries(j.files, j.Manifest)
	same(t, saved.Phases, m.Phases)
}

func TestWhereAMarkFalls(t *testing.T) {
	for name, test := range map[string]struct {
		write func(*testLog)
		want  []string
	}{
		"no mark":       {func(l *testLog) { l.busy(5, 100) }, nil},
		"at the start":  {func(l *testLog) { l.mark("a", 0.25).busy(1.25, 100) }, []string{"a 0.25-1.25 1s cpu=1 nodes=1"}},
		"after the end": {func(l *testLog) { l.busy(2, 100).mark("a", 0.5) }, []string{"(unmarked) 0-2.5 2s cpu=2 nodes=1", "a 2.5-2.5 0s cpu=-1 nodes=1"}},
		"two in a window": {
			func(l *testLog) { l.mark("a", 2).mark("b", 5).busy(10, 200) },
			[]string{"(unmarked) 0-2 2s cpu=4 nodes=1", "a 2-5 3s cpu=6 nodes=1", "b 5-10 5s cpu=10 nodes=1"},
		},
		"from a clock that is ahead": {
			func(l *testLog) { l.busy(1, 100).mark("a", 1.5).busy(1, 200, 200) },
			[]string{"(unmarked) 0-2.5 1s cpu=1 nodes=1", "a 2.5-3 2s cpu=4 nodes=1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob("a")
			test.write(j.start("a", 0))
			same(t, outline(j.merge().Phases), test.want)
		})
	}
}

func TestAPhaseEndsWithItsSegment(t *testing.T) {
	j := newJob("a")
	j.start("a", 0).mark("first", 0).busy(1, 100).end(0)
	j.start("a", 100).busy(1, 200, 200).end(0)
	same(t, outline(j.merge().Phases), []string{"first 0-1 1s cpu=1 nodes=1", "(unmarked) 100-102 2s cpu=4 nodes=1"})
}

func TestAPhaseHasItsOwnGPUAndIOAndPrograms(t *testing.T) {
	set := func(s *schema.Sample, n float64) {
		s.GPUs = []schema.GPU{{UtilPct: new(n), MemUsedBytes: new(uint64(n))}, {UUID: "2", UtilPct: new(0.0)}}
		s.IOWriteBytes, s.IOReadSyscallBytes, s.GPUEnergyJoules = uint64(n), new(uint64(2*n)), new(10*n)
	}
	ran := func(name string, cpu float64) schema.Programs {
		return schema.Programs{Event: schema.EventPrograms, Programs: []schema.Program{{Name: name, CPUSec: cpu}, {Name: "sh", CPUSec: 0.25}}}
	}
	j := newJob("a")
	j.start("a", 0).mark("load", 0).each(1, set, 10, 20).write(ran("tar", 1)).mark("train", 0).each(1, set, 80, 100).write(ran("python", 2)).end(0)
	m := j.merge()
	load, train := m.Phases[0], m.Phases[1]
	expect(t, "busy", load.GPUUtilPctAvg, 7.5, "busy", train.GPUUtilPctAvg, 45, "GPU memory", train.GPUMemUsedPeakBytes, 100,
		"written", load.IOWriteBytes, 20, "written", train.IOWriteBytes, 80, "read", train.IOReadSyscallBytes, 160, "energy", train.GPUEnergyJoules, 800,
		"programs", train.Programs, "[{python  2 0 0 0 0 0 } {sh  0.25 0 0 0 0 0 }]", "all", m.Programs, "[{python  2 0 0 0 0 0 } {tar  1 0 0 0 0 0 } {sh  0.5 0 0 0 0 0 }]")
}

func TestPhasesLoseNoCPUTimeHoweverManyThereAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		j := newJob("a")
		l := j.start("a", 0).mark("first", 0)
		for range rapid.IntRange(1, 2*mostPhases).Draw(t, "marks") {
			l.mark("step", rapid.Float64Range(-1, 3).Draw(t, "offset")).busy(2, 150)
		}
		m, sum := j.merge(), 0.0
		for _, p := range m.Phases {
			sum += opt.Value(p.CPUCoreSeconds)
		}
		if metric.Round(sum, 2) != m.CPUCoreSeconds || len(m.Phases) > mostPhases {
			t.Fatalf("%d phases hold %v of %v core-seconds", len(m.Phases), sum, m.CPUCoreSeconds)
		}
	})
}

func TestSteadyStateStandsBesideTheWholeRun(t *testing.T) {
	j := newJob("a", "b")
	for _, host := range []string{"a", "b"} {
		j.start(host, 0, booked(1, 8, 0)).busy(10, 0, 200, 400).end(1)
		j.start(host, 100, booked(2, 8, 100)).busy(10, 0, 200, 400).end(0)
	}
	steady := func(after time.Duration) (schema.Merged, schema.Steady) {
		m, _ := NewReader(j.files, Options{SteadyAfter: after}).Read(j.Manifest)
		return m, *m.Steady
	}
	m, s := steady(15 * time.Second)
	expect(t, "whole", m.CPUEfficiencyPctAvg, 50, "steady", s.CPUEfficiencyPctAvg, 83.3333, "CPU time", s.CPUCoreSeconds, 200,
		"time", s.DurationSec, 30, "start", s.Start-epoch, 15, "end", s.End-epoch, 130, "unasked", j.merge().Steady, nil)
	_, s = steady(time.Hour)
	expect(t, "time", s.DurationSec, 0, "efficiency", s.CPUEfficiencyPctAvg, nil)
}

func TestLoggerRSsIOIsItsCgroups(t *testing.T) {
	read := func(s *schema.Sample, n float64) { s.ElapsedSec, s.CgroupIOReadBytes = nil, new(uint64(n)) }
	j := newJob("a")
	j.start("a", 0).mark("one", 0).each(10, read, 5, 7).mark("two", 0).each(10, read, 17).end(0)
	phases := j.merge().Phases
	same(t, []uint64{*phases[0].IOReadBytes, *phases[1].IOReadBytes}, []uint64{7, 10})
}
