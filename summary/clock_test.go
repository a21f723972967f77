package summary

import (
	"fmt"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestAStepOfTheClockChangesNoValue(t *testing.T) {
	run := func(step float64) *testJob {
		j := newJob("a", "b")
		j.start("a", 0, booked(1, 8, -5)).busy(1, 100, 100).mark("x", 0).busy(1, 300, 100).end(0)
		l := j.start("b", 0, booked(1, 8, -5)).busy(1, 100)
		l.start.T += step
		l.busy(1, 0).mark("x", -step).busy(1, 300, 400).end(0)
		j.start("b", 4+step, booked(1, 8, -5)).busy(1, 0).end(0)
		return j
	}
	want := run(0).merge()
	expect(t, "peak", want.CPUPctSumPeak, 600, "walltime", want.SUInputs.WalltimeUsedSec, 10, "warnings", len(want.Warnings), 0)
	for _, step := range []float64{3600, -3600, 5e9} {
		j := run(step)
		same(t, warningsOf(j), []string{fmt.Sprint("clock b 1-2 ", max(step, -step), " sec")})
		got := j.merge()
		got.Warnings = nil
		same(t, got, want)
	}
}

func TestClocksThatDifferAreNotChargedFor(t *testing.T) {
	for _, skew := range []float64{600, -600} {
		j := newJob("a", "b")
		j.start("a", 0, booked(1, 8, -5)).busy(10, 100, 200).end(0)
		j.start("b", skew, booked(1, 8, -5)).busy(10, 100, 300).end(0)
		m := j.merge()
		expect(t, "walltime", m.SUInputs.WalltimeUsedSec, 25, "CPU time", m.CPUCoreSeconds, 70, "efficiency", m.CPUEfficiencyPctAvg, 43.75)
		same(t, warningsOf(j), []string{fmt.Sprint("clock b ", skew, "-", skew+20, " 600 sec")})
	}
}

func TestANodeThatOnlyStartsLateHasNoOtherClock(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0, booked(1, 8, 0)).busy(10, 100, 100, 100).end(0)
	j.start("b", 20, booked(1, 8, 0)).busy(10, 100, 100).end(0)
	expect(t, "walltime", j.merge().SUInputs.WalltimeUsedSec, 40, "warnings", len(warningsOf(j)), 0)
}

func TestAnHoursSuspensionMakesNoSpike(t *testing.T) {
	j := newJob("a")
	j.start("a", 0).busy(5, 400).each(3600, func(s *schema.Sample, _ float64) { s.CPUPctSum, *s.CPUUsageSec = 0, 20 }, 0).busy(5, 400).end(0)
	m := j.merge()
	expect(t, "peak", m.CPUPctSumPeak, 400, "CPU time", m.CPUCoreSeconds, 40, "time", m.DurationSec, 3610)
	same(t, warningsOf(j), []string{"silent a 5-3605 3600 sec"})
}
