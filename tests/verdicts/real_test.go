package verdicts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func recorded(t *testing.T, name string) *schema.Merged {
	dir := filepath.Join("testdata", "logs", name)
	wantSameFromSummaries(t, dir)
	return read(t, dir)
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
			wantNone(t, m, "stall", "stalled", "straggler", "memory_growth", "mpi_wait", "binding", "small_io", "outside_work", "shared_pages")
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

func TestARealLeakThatSlurmKilled(t *testing.T) {
	m := recorded(t, "killed")
	wantIn(t, adviceOf(m, "memory_growth"), "The memory of python3", "may only delay the kill")
	if wantIn(t, adviceOf(m, "oom"), "most likely killed python3"); strings.Contains(adviceOf(m, "oom"), "--mem") {
		t.Errorf("it is told to ask for more: %s", adviceOf(m, "oom"))
	}
}

// The job's cgroup holds the logger too, which uses a tenth of a CPU on the emulated cluster.
func TestARealHangThatSlurmTimedOut(t *testing.T) {
	m := recorded(t, "timeout")
	wantIn(t, m.Outcome+adviceOf(m, "stalled"), "timeout", "would not have helped", "python3 sleeping in futex_wait_queue")
	wantNone(t, m, "walltime")
}

// A request from many runs must not raise the limit that a hang or a leak used up.
func TestNoLargerRequestForAHangOrALeak(t *testing.T) {
	for name, want := range map[string]string{"timeout": "1 CPU, 300 MiB, 2m00s", "spin": "2 CPUs, 4 GiB, 1m40s", "killed": "1 CPU, 300 MiB"} {
		kind := sizing.Advise([]*sizing.Run{sizing.RunOf(recorded(t, name), nil)})[0]
		if kind.String() != want {
			t.Errorf("%s is told to ask for %s, want %s", name, kind.Request, want)
		}
		if name != "spin" && kind.Backtest.WouldFail != 1 { // that was ended before its limit
			t.Errorf("by the backtest, %s would not reach its limit again", name)
		}
	}
}

// The task on n2 sleeps from about 50 s to 130 s.
func TestARealStraggler(t *testing.T) {
	m := recorded(t, "straggler")
	if got := warningsOf(m, "straggler"); got != "n2 1-2" {
		t.Errorf("the stragglers are %q", got)
	}
	wantNone(t, m, "stall")
}
