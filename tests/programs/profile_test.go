package programs

import (
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

const (
	runSec = "25"
	// tolerance is in points of the CPU time.
	tolerance = 5
	python    = "/usr/bin/python3"
)

func (j job) kinds(t *testing.T) schema.ProfileKinds {
	t.Helper()
	if slices.ContainsFunc(j.Sources, func(s schema.SourceCoverage) bool {
		return s.Name == schema.SourceProfile && s.Status == schema.StatusUnavailable
	}) {
		rig.Unavailable(t, "the kernel forbids profiling; see jobmon check")
	}
	if j.Profile == nil {
		t.Fatalf("there is no profile; the job printed:\n%s", j.output)
	}
	t.Logf("%+v, from %d samples", j.Profile.Kinds, j.Profile.Samples)
	return j.Profile.Kinds
}

// ownWaitPct adds up the lines that the test programs print.
func (j job) ownWaitPct(t *testing.T) float64 {
	t.Helper()
	var waited, all float64
	for _, line := range regexp.MustCompile(`waited (\S+) of (\S+)`).FindAllStringSubmatch(j.output, -1) {
		waited, all = waited+number(t, line[1]), all+number(t, line[2])
	}
	return 100 * waited / all
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(text, 64)
	rig.Must(t, err)
	return x
}

func wantClose(t *testing.T, profiled, own float64) {
	t.Helper()
	if t.Logf("the profile says %.1f%%, and the program %.1f%%", profiled, own); !(math.Abs(profiled-own) <= tolerance) {
		t.Errorf("they differ by over %d points", tolerance)
	}
}

func (j job) wantAdvice(t *testing.T, code, words string) {
	t.Helper()
	if a := j.advice(code); a == nil || !strings.Contains(a.Message, words) {
		t.Errorf("no advice %s says %q: %+v", code, words, j.Advice)
	}
}

func (j job) wantNoWaitAdvice(t *testing.T) {
	t.Helper()
	for _, code := range []string{"mpi_wait", "thread_wait", "gpu_wait"} {
		if a := j.advice(code); a != nil {
			t.Errorf("a healthy job got %+v", *a)
		}
	}
}

func (j job) wantFunction(t *testing.T, name string) {
	t.Helper()
	if !slices.ContainsFunc(j.Profile.Functions[:min(len(j.Profile.Functions), 3)], func(f schema.ProfileFunction) bool { return f.Name == name }) {
		t.Errorf("%s is not among the first of %+v", name, j.Profile.Functions)
	}
}

func openMPIRanks(t *testing.T) string {
	t.Helper()
	need(t, "libopenmpi-dev", "mpicc.openmpi", "--version")
	return compile(t, "ranks-openmpi", "mpicc.openmpi", "testdata/ranks.c")
}

func TestTheMPIShareAgreesWithTheRanksClocks(t *testing.T) {
	need(t, "libmpich-dev", "mpicc.mpich", "--version")
	// Debian's static MPICH needs the same libraries as its shared one.
	flags, err := exec.Command("pkg-config", "--static", "--cflags", "--libs", "mpich").Output()
	if err != nil {
		rig.Unavailable(t, "install pkgconf")
	}
	static := strings.Fields(strings.Replace(string(flags), "-lmpich", "-l:libmpich.a", 1))
	for name, launch := range map[string][]string{
		"OpenMPI":     {"mpirun.openmpi", "-np", "2", openMPIRanks(t)},
		"OpenMPI-TCP": {"mpirun.openmpi", "--mca", "btl", "tcp,self", "--mca", "btl_tcp_if_include", "lo", "-np", "2", openMPIRanks(t)},
		"MPICH":       {"mpirun.mpich", "-np", "2", compile(t, "ranks-mpich", "mpicc.mpich", "testdata/ranks.c")},
		"StaticMPICH": {"mpirun.mpich", "-np", "2", compile(t, "ranks-static", append([]string{"cc", "testdata/ranks.c"}, static...)...)},
	} {
		t.Run(name, func(t *testing.T) {
			j := run(t, append(launch, runSec, "2000", "200")...)
			wantClose(t, j.kinds(t).MPI, j.ownWaitPct(t))
			j.wantFunction(t, "compute")
			j.wantAdvice(t, "mpi_wait", "imbalanced")
		})
	}
}

func TestRanksWithTooLittleWorkWaitEvenly(t *testing.T) {
	j := run(t, "mpirun.openmpi", "--mca", "btl", "tcp,self", "--mca", "btl_tcp_if_include", "lo", "-np", "2", openMPIRanks(t), "15", "1", "1")
	j.kinds(t)
	j.wantAdvice(t, "mpi_wait", "too many ranks")
}

func TestBalancedRanksAreHealthy(t *testing.T) {
	j := run(t, "mpirun.openmpi", "-np", "2", openMPIRanks(t), "15", "20000", "20000")
	wantClose(t, j.kinds(t).MPI, j.ownWaitPct(t))
	j.wantNoWaitAdvice(t)
}

func TestTheMPIShareAgreesWithLAMMPSsTimer(t *testing.T) {
	need(t, "lammps", "sh", "-c", "command -v lmp")
	rig.WriteFiles(t, bin, map[string]string{"slab.lammps": rig.Text("testdata/slab.lammps")})
	lammps := func(balanced string) job {
		j := run(t, "mpirun.openmpi", "-np", "2", "lmp", "-in", filepath.Join(bin, "slab.lammps"), "-var", "balanced", balanced)
		// Ranks wait under Comm for their neighbours, and under Other when all decide whether to rebuild their lists.
		waits := regexp.MustCompile(`(?m)^(?:Comm|Other) .*\| *(\S+)$`).FindAllStringSubmatch(j.output, -1)
		if len(waits) != 2 {
			t.Fatalf("LAMMPS printed no timing table:\n%s", j.output)
		}
		t.Log(regexp.MustCompile(`Loop time.*`).FindString(j.output))
		wantClose(t, j.kinds(t).MPI, number(t, waits[0][1])+number(t, waits[1][1]))
		j.wantFunction(t, "LAMMPS_NS::PairLJCut::compute")
		return j
	}
	lammps("0").wantAdvice(t, "mpi_wait", "imbalanced")
	lammps("1").wantNoWaitAdvice(t) // as advised
}

func TestSpinningOpenMPThreadsAreWaiting(t *testing.T) {
	need(t, "gcc", "gcc", "--version")
	program := compile(t, "threads", "gcc", "-fopenmp", "testdata/threads.c")
	uneven := run(t, "env", "OMP_WAIT_POLICY=active", program, runSec, "2000", "100")
	wantClose(t, uneven.kinds(t).ThreadWait, uneven.ownWaitPct(t))
	uneven.wantAdvice(t, "thread_wait", "OpenMP")
	even := run(t, program, "15", "20000", "20000")
	wantClose(t, even.kinds(t).ThreadWait, even.ownWaitPct(t))
	even.wantNoWaitAdvice(t)
}

func TestNumPyIsMathAndPlainPythonIsTheInterpreter(t *testing.T) {
	need(t, "python3-numpy", python, "-c", "import numpy")
	const loop = "import time\nend = time.time() + 12\nwhile time.time() < end: "
	numpy := run(t, python, "-c", "import numpy\na = numpy.ones((1000, 1000))\n"+loop+"a @ a")
	rig.Between(t, "NumPy's share of math", numpy.kinds(t).Math, 70, 100)
	numpy.wantNoWaitAdvice(t)
	plain := run(t, python, "-c", loop+"sum(i * i for i in range(100000))")
	rig.Between(t, "Python's share of the interpreter", plain.kinds(t).Interpreter, 90, 100)
	plain.wantNoWaitAdvice(t)

	exported := filepath.Join(plain.dir, "job.pprof")
	plain.jobsum(t, "export", "--format", "pprof", "-o", exported)
	if top, err := exec.Command("go", "tool", "pprof", "-top", exported).CombinedOutput(); !strings.Contains(string(top), "_PyEval_EvalFrameDefault") {
		t.Errorf("go tool pprof: %v\n%s", err, top)
	}
}

// A job's work often begins long after the logger, and in processes that it has not seen.
func TestWorkThatBeginsLateIsProfiled(t *testing.T) {
	j := run(t, "sh", "-c", `sleep 14; exec mpirun.openmpi -np 2 "$0" `+runSec+" 2000 200", openMPIRanks(t))
	wantClose(t, j.kinds(t).MPI, j.ownWaitPct(t))
}
