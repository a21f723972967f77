package verdicts

import (
	"path/filepath"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func recorded(t *testing.T, name string) *schema.Merged {
	return read(t, filepath.Join("testdata", "logs", name))
}

func wantNone(t *testing.T, m *schema.Merged, codes ...string) {
	t.Helper()
	for _, code := range codes {
		if got := warningsOf(m, code) + adviceOf(m, code); got != "" {
			t.Errorf("%s: %s", code, got)
		}
	}
}

// "gpu" ran on the stand-in for NVIDIA's driver. Each run is long enough for every rule but that on stragglers, which needs peers.
func TestHealthyRunsRaiseNoAlarm(t *testing.T) {
	for _, name := range []string{"balanced", "pool", "serial", "writer", "gpu", "checkpoint", "ramp"} {
		t.Run(name, func(t *testing.T) {
			m := recorded(t, name)
			rig.Between(t, "its length", m.DurationSec, 65, 100)
			wantNone(t, m, "stall", "stalled", "straggler", "memory_growth", "mpi_wait")
		})
	}
	if m := recorded(t, "balanced"); m.Profile == nil || m.Profile.Samples < 500 {
		t.Errorf("the MPI job was not profiled: %+v", m.Profile)
	}
}

// "starved" is the same program on a machine so busy that its own code got only two samples.
func TestAJobThatIsNearlyAllMPIHasNotStalled(t *testing.T) {
	for _, name := range []string{"chatty", "starved"} {
		m := recorded(t, name)
		rig.Between(t, "its share in MPI", m.Profile.Kinds.MPI, 90, 100)
		wantNone(t, m, "stall", "stalled")
	}
}

// Each works for 10 s, and is then stuck until its time limit.
func TestRealHangs(t *testing.T) {
	for name, evidence := range map[string][]string{
		"spin":  {"only spun in MPI", "2 threads of mpi running"},
		"sleep": {"no CPU work", "threads of mpi sleeping in hrtimer_nanosleep (for a timer)"},
		"hang":  {"2 threads of python3 sleeping", "(for a lock)", "< hang (jobs.py:", "< get (queue.py:"},
	} {
		t.Run(name, func(t *testing.T) {
			m := recorded(t, name)
			wantIn(t, adviceOf(m, "stalled"), evidence...)
			wantNone(t, m, "walltime", "low_cpu", "mpi_wait")
			if m.Stall != nil {
				rig.Between(t, "when it stopped", m.Stall.Start-m.Attempts[0].Start, 10, 15)
			}
		})
	}
}

// The program keeps just under 5 MiB a second.
func TestARealLeak(t *testing.T) {
	m := recorded(t, "leak")
	wantIn(t, adviceOf(m, "memory_growth"), "The memory of python3")
	wantNone(t, m, "stall", "memory_overbooked")
	rig.Between(t, "MiB a second", m.MemoryGrowth.BytesPerSec/(1<<20), 4.5, 5.1)
}
