package text

import (
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

// Both stop for less than one column's time.
func TestStragglersStayInSightInALongJobOfManyNodes(t *testing.T) {
	stopped := func(at time.Duration) bool { return at > 20*time.Hour && at <= 22*time.Hour }
	drawn := sceneOf(t, synth.Job{
		Nodes: 32, CPUs: 2, GPUs: 2, Duration: 48 * time.Hour, Interval: time.Hour,
		Shape: func(rank int, at time.Duration, l *synth.Load) {
			if rank == 20 && stopped(at) {
				l.GPUBusy = 0
			}
		},
		Sample: func(rank int, at time.Duration, s *schema.Sample) {
			if rank == 5 && stopped(at) {
				s.GPUs[1].UtilPct = new(0.0)
			}
		},
	}, "").on(utf8At80())
	_, below, _ := strings.Cut(drawn, "n021 CPU")
	for _, row := range []string{rowOf(t, below, "GPU mean"), rowOf(t, drawn, "GPU 1")} {
		if strings.Count(row, "▁") != 1 {
			t.Errorf("there is not one dip in %s", row)
		}
	}
	if !strings.Contains(drawn, "n021: straggler for 2h00m") || !strings.Contains(drawn, "n006, 20h to 22h: GPU 1 was 0% busy") {
		t.Errorf("they are not named in:\n%s", drawn)
	}
}
