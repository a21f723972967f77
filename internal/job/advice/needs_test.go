package advice_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/schema"
)

func needsOf(t *testing.T, options ...option) advice.Needs {
	return advice.NeedsOf(newScene(options...).loadJob(t))
}

func TestNeeds(t *testing.T) {
	n := needsOf(t, cores(2), memory(0.25))
	if n.CPUs != (advice.Need{Booked: 16, Used: 2}) || n.MemBytes != (advice.Need{Booked: 64 * gib, Used: 16 * gib}) || n.WalltimeSec.Keep != "" {
		t.Errorf("a job that ended well needs %+v", n)
	}
	if n := needsOf(t, oomKill); !n.MemBytes.Exceeded || n.WalltimeSec.Exceeded || n.CPUs.Keep != "the job was killed" {
		t.Errorf("a job that ran out of memory needs %+v", n)
	}
}

func TestUnequalNodesNeedMemoryForEachCPU(t *testing.T) {
	n := needsOf(t, nodes(2), memory(0.125), merged(func(m *schema.Merged) { m.PerNode[0].BookedCPUs, m.PerNode[1].BookedCPUs = new(28), new(4) }))
	if n.MemBytes.Used != 32*gib {
		t.Errorf("8 GiB on a node of 4 CPUs, where the mean is 16, needs %+v", n.MemBytes)
	}
}

func TestDirectives(t *testing.T) {
	job, _ := newScene().loadJob(t)
	for scheduler, want := range map[string]string{
		"":    "#SBATCH --ntasks=1 #SBATCH --cpus-per-task=2 #SBATCH --mem=3G #SBATCH --time=00:10:00",
		"pbs": "#PBS -l ncpus=2 #PBS -l mem=3GB #PBS -l walltime=00:10:00",
	} {
		lines, _ := advice.Directives(job, nil, scheduler, advice.Request{CPUs: 2, MemBytes: 3 * gib, WalltimeSec: 600})
		if got := strings.Join(lines, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOtherRunsAreAFloor(t *testing.T) {
	job, _ := newScene(memory(0.05), took(10*time.Minute)).loadJob(t)
	with := func(want string, options ...option) {
		wantAdvice(t, advice.ForRun(job, nil, []advice.Needs{needsOf(t, append(options, took(10*time.Minute))...)}), want)
	}
	with("memory_overbooked --mem=4G; walltime --time=00:15:00", memory(0.01))
	with("memory_overbooked --mem=20G; walltime --time=00:15:00; other_runs | jobsum advise", memory(0.25))
	with("walltime --time=00:15:00; other_runs", oomKill)
}
