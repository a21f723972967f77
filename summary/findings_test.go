package summary

import (
	"reflect"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestWhichProgramAnOOMKillEnded(t *testing.T) {
	program := func(name string, procs, rss uint64) schema.Program {
		return schema.Program{Name: name, ProcsPeak: procs, RSSPeakBytes: rss}
	}
	for name, test := range map[string]struct {
		programs []schema.Program
		before   uint64 // of a limit of 1000
		want     string
	}{
		"one large process":                 {[]schema.Program{program("sh", 1, 5), program("bwa", 1, 900)}, 950, "bwa"},
		"a pool that fills the memory":      {[]schema.Program{program("R", 4, 960), program("sh", 1, 5)}, 970, "R"},
		"a large process beside a pool":     {[]schema.Program{program("R", 50, 500), program("java", 1, 480)}, 990, "java"},
		"two of about one size":             {[]schema.Program{program("bwa", 1, 500), program("sort", 1, 450)}, 960, ""},
		"most of the memory was never seen": {[]schema.Program{program("sh", 1, 50)}, 60, ""},
		"the large one had ended":           {[]schema.Program{program("bwa", 1, 800)}, 100, ""},
	} {
		j := newJob("a")
		log := j.start("a", 0).each(1, func(s *schema.Sample, kills float64) {
			s.OOMKills, s.MemWorkingBytes, s.MemLimitBytes = new(uint64(kills)), new(test.before), new(uint64(1000))
		}, 0, 1)
		log.write(schema.Programs{Event: schema.EventPrograms, T: log.now(), DtSec: 2, Programs: test.programs}).end(137)
		warnings := j.merge().Warnings
		expect(t, name, warnings[len(warnings)-1].Kind, "oom", name, warnings[len(warnings)-1].Subject, test.want)
	}
}

func TestFollowingAJobFindsWhatOneReadingDoes(t *testing.T) {
	j := newJob("a", "b", "c")
	logs := []*testLog{j.start("a", 0), j.start("b", 0), j.start("c", 0)}
	reader := NewReader(j.files, Options{Follow: true})
	var followed schema.Merged
	for _, loads := range [][3]float64{{400, 400, 400}, {400, 0, 400}, {400, 400, 400}, {0, 0, 0}, {0, 0, 0}} {
		for i, log := range logs {
			log.busy(10, times(40, loads[i])...)
		}
		followed, _ = reader.Read(j.Manifest)
	}
	expect(t, "warnings", warningsOf(j), []string{"straggler b 400-800 400 sec", "stall 1200-2000 800 sec"})
	if once := j.merge(); !reflect.DeepEqual(followed.Warnings, once.Warnings) || !reflect.DeepEqual(followed.Stall, once.Stall) {
		t.Errorf("following gave %+v", followed.Warnings)
	}
}

func TestAStallOfAnEarlierAttemptIsOnlyAWarning(t *testing.T) {
	j := newJob("a")
	j.Attempt = 2
	j.start("a", 0, booked(1, 4, 0)).busy(10, 400).busy(10, times(70, 0)...)
	j.start("a", 5000, booked(2, 4, 5000)).busy(10, times(10, 400)...).end(0)
	expect(t, "warnings", warningsOf(j), []string{"stall 10-710 700 sec"}, "a final stall", j.merge().Stall != nil, false)
}

// Three weeks take the job's levels through several doublings.
func TestAStragglerIsFoundInAVeryLongRun(t *testing.T) {
	j := newJob("a", "b")
	everyTenMinutes := func(s *schema.Start) { s.IntervalSec = 600 }
	j.start("a", 0, everyTenMinutes).busy(600, times(3000, 400)...).end(0)
	j.start("b", 0, everyTenMinutes).busy(600, times(2000, 400)...).busy(600, 0, 0, 0).busy(600, times(997, 400)...).end(0)
	expect(t, "warnings", warningsOf(j), []string{"straggler b 1.2e+06-1.2018e+06 1800 sec"})
}
