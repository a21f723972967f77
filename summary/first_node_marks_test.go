package summary

import (
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestTheFirstNodesMarksCutTheOthersLogs(t *testing.T) {
	for name, test := range map[string]struct {
		other func(*testJob)
		want  []string
	}{
		"it has no marks": {
			func(j *testJob) { j.start("b", 0).busy(2, 50, 400, 200).end(0) },
			[]string{"(unmarked) 0-2 2s cpu=3 nodes=2", "solve 2-5 3s cpu=13 nodes=2", "write 5-6 1s cpu=3 nodes=2"},
		},
		"it starts late": {
			func(j *testJob) { j.start("b", 3).busy(1, 400, 400, 0, 0).end(0) },
			[]string{"(unmarked) 0-2 2s cpu=2 nodes=1", "solve 2-5 3s cpu=11 nodes=2", "write 5-7 2s cpu=1 nodes=2"},
		},
		"it has one of the marks, from srun": {
			func(j *testJob) { j.start("b", 0).busy(1, 0, 0, 200, 200, 200).mark("write", 0).busy(1, 300).end(0) },
			[]string{"(unmarked) 0-2 2s cpu=2 nodes=2", "solve 2-5 3s cpu=9 nodes=2", "write 5-6 1s cpu=4 nodes=2"},
		},
		"it has a mark of its own": {
			func(j *testJob) { j.start("b", 0).busy(1, 0, 0, 0).mark("mine", 0).busy(3, 400).end(0) },
			[]string{"(unmarked) 0-3 3s cpu=2 nodes=2", "solve 2-5 3s cpu=3 nodes=1", "mine 3-6 3s cpu=12 nodes=1", "write 5-6 1s cpu=1 nodes=1"},
		},
		"it was killed before a mark": {
			func(j *testJob) { j.start("b", 0).busy(1, 0, 0).mark("solve", 0).busy(1, 400) },
			[]string{"(unmarked) 0-2 2s cpu=2 nodes=2", "solve 2-5 3s cpu=7 nodes=2", "write 5-6 1s cpu=1 nodes=1"},
		},
		"it ran in an earlier attempt too": {
			func(j *testJob) {
				j.start("b", -9, booked(1, 8, -9)).mark("old", 0).busy(1, 400).end(143)
				j.start("b", 0, booked(2, 8, 0)).busy(6, 100).end(0)
			},
			[]string{"old -9--8 1s cpu=4 nodes=1", "(unmarked) 0-2 2s cpu=4 nodes=2", "solve 2-5 3s cpu=6 nodes=2", "write 5-6 1s cpu=2 nodes=2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			j, attempt := newJob("a", "b"), 1
			if test.other(j); name == "it ran in an earlier attempt too" {
				attempt = 2
			}
			j.start("a", 0, booked(attempt, 8, 0)).busy(2, 100).mark("solve", 0).busy(3, 100).mark("write", 0).busy(1, 100).end(0)
			same(t, outline(j.merge().Phases), test.want)
		})
	}
}

func TestSharedPhasesKeepPeaksAndOnlyTheProgramsThatFit(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0).mark("solve", 0).busy(2, 100).mark("write", 0).busy(4, 100).end(0)
	b := j.start("b", 0).busy(1, 400, 300, 200)
	b.write(schema.Programs{Event: schema.EventPrograms, T: b.now(), DtSec: 3, Programs: []schema.Program{{Name: "both"}}}).busy(1, 0, 0, 0)
	b.write(schema.Programs{Event: schema.EventPrograms, T: b.now(), DtSec: 3, Programs: []schema.Program{{Name: "writer"}}}).end(0)
	phases := j.merge().Phases
	expect(t, "solve's memory", phases[0].MemPeakBytesMaxNode, 400*mib, "write's", phases[1].MemPeakBytesMaxNode, 200*mib,
		"solve's programs", len(phases[0].Programs), 0, "write's", len(phases[1].Programs), 1)
}

func TestAFollowedJobGetsTheSameSharedPhases(t *testing.T) {
	j := newJob("a", "b")
	reader := NewReader(j.files, Options{Follow: true})
	a, b := j.start("a", 0).mark("solve", 0).busy(1, 100, 100, 100), j.start("b", 0).busy(1, 400, 400, 400, 400, 0, 0)
	for range 2 { // the first node's log is behind
		reader.Read(j.Manifest)
	}
	a.busy(1, 100).mark("write", 0).busy(1, 100, 100).end(0)
	b.end(0)
	followed, _ := reader.Read(j.Manifest)
	same(t, outline(followed.Phases), []string{"solve 0-4 4s cpu=20 nodes=2", "write 4-6 2s cpu=2 nodes=2"})
	same(t, followed.Phases, j.merge().Phases)
}
