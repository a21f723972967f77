package summary

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// load is a program that keeps some cores busy. It has 50 MiB for each.
type load struct {
	name  string
	cores float64
}

// runs adds a window of two samples in which the programs ran.
func (l *testLog) runs(seconds float64, loads ...load) *testLog {
	event, cores := schema.Programs{Event: schema.EventPrograms, DtSec: seconds, Programs: []schema.Program{}}, 0.0
	for _, each := range loads {
		name, script, _ := strings.Cut(each.name, " ")
		event.Programs = append(event.Programs, schema.Program{Name: name, Script: script, CPUSec: each.cores * seconds, RSSPeakBytes: uint64(50 * each.cores * mib)})
		cores += each.cores
	}
	event.T = l.busy(seconds/2, 100*cores, 100*cores).now()
	return l.write(event)
}

func stageOutline(stages []schema.Stage) (lines []string) {
	for _, s := range stages {
		lines = append(lines, fmt.Sprintf("%s %v-%v cpu=%v mem=%d nodes=%d", s.Name, s.Start-epoch, s.End-epoch, *s.CPUCoreSeconds, *s.MemWorkingPeakBytesMaxNode/mib, s.Nodes))
	}
	return lines
}

func TestStages(t *testing.T) {
	for name, test := range map[string]struct {
		write func(*testLog)
		want  []string
	}{
		"a pipeline": {
			func(l *testLog) {
				l.runs(30, load{"bwa", 3.5}, load{"samtools", 0.5}).runs(10, load{"bwa", 4}).runs(20, load{"samtools", 1}).runs(30, load{"java gatk.jar", 2})
			},
			[]string{"bwa 0-40 cpu=160 mem=200 nodes=1", "samtools 40-60 cpu=20 mem=50 nodes=1", "java gatk.jar 60-90 cpu=60 mem=100 nodes=1"},
		},
		"two scripts with a pause": {
			func(l *testLog) { l.runs(10, load{"python3 a.py", 1}).busy(5, 0, 0).runs(10, load{"python3 b.py", 2}) },
			[]string{"python3 a.py 0-10 cpu=10 mem=50 nodes=1", "python3 b.py 20-30 cpu=20 mem=100 nodes=1"},
		},
		"a window that holds an edge gives its memory to the larger program": {
			func(l *testLog) {
				l.runs(30, load{"small", 1})
				l.busy(1, 100, 100, 100, 100, 100, 100, 100, 100, 100, 400).write(schema.Programs{Event: schema.EventPrograms, T: l.now(), Programs: []schema.Program{
					{Name: "small", CPUSec: 9, RSSPeakBytes: 50 * mib}, {Name: "large", CPUSec: 4, RSSPeakBytes: 200 * mib},
				}})
				l.runs(30, load{"large", 2})
			},
			[]string{"small 0-40 cpu=43 mem=50 nodes=1", "large 40-70 cpu=60 mem=200 nodes=1"},
		},
		"a pool between two programs": {
			func(l *testLog) {
				l.runs(30, load{"split", 1})
				for range 5 {
					l.runs(30, load{"gzip", 3}, load{"sort", 1}).runs(30, load{"gzip", 1}, load{"sort", 3})
				}
				l.runs(30, load{"merge", 1})
			},
			[]string{"split 0-30 cpu=30 mem=50 nodes=1", "(mixed) 30-330 cpu=1200 mem=200 nodes=1", "merge 330-360 cpu=30 mem=50 nodes=1"},
		},
		"one program, with a pause and brief helpers": {
			func(l *testLog) {
				l.runs(1, load{"tar", 1}).runs(30, load{"solver", 4}).runs(1, load{"gzip", 1}).runs(30, load{"solver", 4}).runs(90).runs(30, load{"solver", 4})
			},
			nil,
		},
		"one program that hangs, with noise in the background": {
			func(l *testLog) { l.runs(30, load{"solver", 4}).runs(30, load{"slurmstepd", 0.05}, load{"sh", 0.05}) },
			nil,
		},
		"a pool whose workers take turns": {
			func(l *testLog) {
				for range 200 {
					l.runs(4, load{"gzip", 2}).runs(4, load{"sort", 2})
				}
			},
			nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob("a")
			test.write(j.start("a", 0))
			same(t, stageOutline(j.merge().Stages), test.want)
		})
	}
}

func TestStagesAreJoinedOverNodes(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0).runs(10, load{"mesh", 1}).runs(20, load{"solver", 4}).runs(10, load{"gzip", 1}).runs(20, load{"solver", 4}).end(0)
	j.start("b", 0).runs(11).runs(20, load{"solver", 3}).runs(9).runs(20, load{"solver", 3}).end(0)
	m := j.merge()
	same(t, stageOutline(m.Stages), []string{"mesh 0-10 cpu=10 mem=50 nodes=1", "solver 10-60 cpu=280 mem=200 nodes=2", "gzip 30-40 cpu=10 mem=50 nodes=1"})
	j.save()
	saved, _ := FromSummaries(j.files, j.Manifest)
	same(t, saved.Stages, m.Stages)
}

func TestLaterStagesAreAddedUpByName(t *testing.T) {
	j := newJob("a")
	l := j.start("a", 0)
	for range 400 {
		l.runs(300, load{"bwa", 4}).runs(100, load{"samtools", 1})
	}
	stages := j.merge().Stages
	counts, cpu := map[string]int{}, map[string]float64{}
	for _, s := range stages {
		counts[s.Name], cpu[s.Name] = counts[s.Name]+s.Count, cpu[s.Name]+*s.CPUCoreSeconds
	}
	expect(t, "entries", len(stages), 102, "counts", counts, "map[bwa:400 samtools:400]", "CPU time", cpu, "map[bwa:480000 samtools:40000]")
}

func TestProgramsAddUpAndASummaryLeavesTheStagesAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		j := newJob("a")
		l := j.start("a", 0)
		for range rapid.IntRange(1, 90).Draw(t, "windows") {
			name := fmt.Sprint("p", rapid.IntRange(0, 9).Draw(t, "program"))
			l.busy(1, rapid.SampledFrom([]float64{0, 100}).Draw(t, "unseen"))
			l.runs(rapid.SampledFrom([]float64{1, 8, 90}).Draw(t, "seconds"), load{name, 2}, load{"sh", 0.25})
		}
		var live Fold
		m, _ := NewReader(j.files, Options{Observe: func(_ schema.NodeFiles, record any) {
			if live.Add(record); len(live.stages.runs)%16 == 3 {
				live.Summary()
			}
		}}).Read(j.Manifest)
		if sum := programs(m.Programs).cpuSec() + *m.UnattributedCPUSec; metric.Round(sum, 3) != metric.Round(m.CPUCoreSeconds, 3) {
			t.Fatalf("the programs and the rest have %v of %v core-seconds", sum, m.CPUCoreSeconds)
		}
		replayed, _ := Replay(j.files, j.Files[0].Log)
		if got, want := fmt.Sprint(stageOutline(live.stages.result())), fmt.Sprint(stageOutline(replayed.stages.result())); got != want {
			t.Fatalf("with summaries on the way the stages are %s, and without %s", got, want)
		}
	})
}

func TestProgramsNeverExceedTheJob(t *testing.T) {
	j := newJob("a")
	j.start("a", 0).busy(1, 100).write(schema.Programs{Event: schema.EventPrograms, Programs: []schema.Program{{Name: "a", CPUSec: 1.5}, {Name: "b", CPUSec: 0.5}}}).end(0)
	m := j.merge()
	expect(t, "a", m.Programs[0].CPUSec, 0.75, "b", m.Programs[1].CPUSec, 0.25, "the rest", opt.Or(m.UnattributedCPUSec, -1), 0)
}
