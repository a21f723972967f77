package summary

import (
	"fmt"
	"testing"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

func stepReading(id int, jobName, program string, start, end float64) schema.StepReading {
	return schema.StepReading{
		ID: id, JobName: jobName, Program: program, Start: epoch + start, End: epoch + end,
		CPUCoreSeconds: new(2 * (end - start)), MemWorkingPeakBytes: new(uint64(end)),
	}
}

func (l *testLog) steps(readings ...schema.StepReading) *testLog {
	return l.write(schema.Steps{Event: schema.EventSteps, T: l.now(), Steps: readings})
}

func stepOutline(steps []schema.Step) (lines []string) {
	for _, s := range steps {
		lines = append(lines, fmt.Sprintf("%s id=%d count=%d nodes=%d %v-%v %vs cpu=%v mem=%d",
			s.Name, opt.Or(s.ID, -1), s.Count, s.Nodes, s.Start-epoch, s.End-epoch, s.DurationSec, *s.CPUCoreSeconds, *s.MemWorkingPeakBytesMaxNode))
	}
	return lines
}

func TestStepsAreNamedAndJoinedOverNodes(t *testing.T) {
	j := newJob("a", "b")
	j.JobName = "night"
	early, unfinished := stepReading(1, "align", "bwa", 0, 4), stepReading(2, "night", "python3 call.py", 10, 12)
	early.Running, unfinished.Running = true, true
	j.start("a", 0).busy(4, 200).steps(early).busy(8, 200).steps(stepReading(1, "align", "bwa", 0, 10), unfinished)
	j.start("b", 0).busy(12, 200).write(schema.Steps{Event: schema.EventSteps, Steps: []schema.StepReading{stepReading(1, "align", "bwa", 1, 9)}, UnseenCPUSec: 3}).end(0)
	m := j.merge()
	same(t, stepOutline(m.Steps), []string{"align id=1 count=1 nodes=2 0-10 10s cpu=36 mem=10", "python3 call.py id=2 count=1 nodes=1 10-12 2s cpu=4 mem=12"})
	expect(t, "unseen", m.UnseenStepsCPUSec, 3)
	j.save()
	saved, _ := FromSummaries(j.files, j.Manifest)
	same(t, saved.Steps, m.Steps)
}

func TestTenThousandStepsMakeFewEntries(t *testing.T) {
	for _, names := range []int{1, 10_000} {
		j := newJob("a", "b")
		for _, host := range []string{"a", "b"} {
			l := j.start(host, 0)
			for first := 0; first < 10_000; first += 250 {
				readings := make([]schema.StepReading, 250)
				for i := range readings {
					id := first + i
					readings[i] = stepReading(id, fmt.Sprint("task", id%names), "solver", float64(id), float64(id+1))
					readings[i].Secondary = host == "b"
				}
				l.busy(250, 200).steps(readings...)
			}
		}
		steps := j.merge().Steps
		var count int
		var cpu, seconds float64
		for _, s := range steps {
			count, cpu, seconds = count+s.Count, cpu+*s.CPUCoreSeconds, seconds+s.DurationSec
		}
		expect(t, "entries", len(steps), firstGroupedStep+min(names, mostStepNames+1), "steps", count, 10_000, "CPU time", cpu, 40_000, "time", seconds, 10_000)
	}
}

func TestAStepsTimesFollowTheCorrectedClock(t *testing.T) {
	j := newJob("a")
	l := j.start("a", 0).busy(1, 100)
	l.start.T += 3600
	l.busy(1, 100).steps(stepReading(0, "", "solver", 3600, 3602))
	same(t, stepOutline(j.merge().Steps), []string{"solver id=0 count=1 nodes=1 0-2 2s cpu=4 mem=3602"})
}
