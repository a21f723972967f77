package verdicts

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func codesOf(m *schema.Merged) string {
	var codes []string
	for _, a := range m.Advice {
		codes = append(codes, a.Code)
	}
	return strings.Join(codes, " ")
}

// These ran on the test cluster. The first three are logs of an earlier release, and the rest are from
// "make test-advice", whose workloads are in tests/cluster/testdata/advice.
func TestAdviceOnRealRuns(t *testing.T) {
	// Each has all its codes in order, and then words of the first piece.
	for name, wanted := range map[string][]string{
		"blas-threads":         {"oversubscribed memory_overbooked", "export OPENBLAS_NUM_THREADS=1", "export MKL_NUM_THREADS=1"},
		"ranks-on-one-core":    {"binding memory_overbooked", "mpirun --map-by core --bind-to core"},
		"serial-then-parallel": {"low_cpu memory_overbooked", "jobmon mark shows which"},

		"mapped-warm": {"memory_overbooked walltime", "--mem=768M", "503 MiB for files"},
		"reread":      {"memory_overbooked walltime", "--mem=768M"},
		"stream":      {"memory_overbooked walltime", "--mem=256M"},
		"java":        {"memory_overbooked walltime", "--mem=768M", "-Xmx448m"},
		"forked":      {"oversubscribed shared_pages walltime"},
		"sort":        {"idle_cores memory_overbooked walltime", "--cpus-per-task=1", "Drop any --mem-per-cpu"},
		"daemon":      {"outside_work"},
		"crowded":     {"starved walltime"},
		"hybrid":      {"binding walltime", "could run on only 1 of 2 CPUs", "--bind-to none"},
		"small-files": {"small_io memory_overbooked walltime", "scratch"},

		// Their work was healthy.
		"lammps":        {"memory_overbooked walltime"},
		"blas-mended":   {""},
		"hybrid-mended": {""},
	} {
		t.Run(name, func(t *testing.T) {
			m := recorded(t, name)
			if got := codesOf(m); got != wanted[0] {
				t.Fatalf("the advice is %q, want %q: %+v", got, wanted[0], m.Advice)
			}
			first, _, _ := strings.Cut(wanted[0], " ")
			wantIn(t, adviceOf(m, first), wanted[1:]...)
			for _, a := range m.Advice { // only one of them booked memory for each CPU
				if name != "sort" && strings.Contains(a.Message, "Drop any --") || name == "blas-threads" && strings.Contains(a.Message, "processes at once") {
					t.Errorf("this does not apply: %s", a.Message)
				}
			}
		})
	}
}

func TestAStarvedMPIJobIsNotBlamedOnItsRanks(t *testing.T) {
	m := recorded(t, "starved")
	wantIn(t, adviceOf(m, "starved"), "not because of its code")
	wantNone(t, m, "mpi_wait", "low_cpu")
}
