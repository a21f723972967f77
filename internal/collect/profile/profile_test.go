package profile

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// compile builds testdata/spin.c, whose first argument says what it does.
func compile(t *testing.T, name string, flags ...string) string {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		rig.Unavailable(t, "no C compiler")
	}
	program := filepath.Join(t.TempDir(), name)
	if out, err := exec.Command("cc", append(flags, "-O1", "-pthread", "-o", program, "testdata/spin.c")...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return program
}

// job is one real process, and its profiler.
type job struct {
	*Profiler
	cmd *exec.Cmd
}

func startJob(t *testing.T, maySample bool, cmd *exec.Cmd) *job {
	t.Helper()
	if err := Check(); err != nil && maySample {
		rig.Unavailable(t, err.Error())
	}
	j := &job{New(Reading{Time: time.Now()}, maySample), cmd}
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil && cmd.SysProcAttr != nil {
		rig.Unavailable(t, "no new namespace: "+err.Error())
	} else {
		rig.Must(t, err)
	}
	t.Cleanup(func() {
		j.Close()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	_, err := out.Read(make([]byte, 1)) // it has started
	rig.Must(t, err)
	return j
}

func (j *job) update(windowBytes int) Result {
	pid := j.cmd.Process.Pid
	return j.Update(Reading{Time: time.Now(), CPUSec: procfs.CPUClock(pid).Seconds(), PIDs: []int{pid}, Interval: time.Second, WindowBytes: windowBytes})
}

// runFor lets the job use some CPU time, however long that takes.
func (j *job) runFor(t *testing.T, cpu time.Duration) {
	t.Helper()
	until := procfs.CPUClock(j.cmd.Process.Pid) + cpu
	rig.Eventually(t, "CPU time", func() bool { return procfs.CPUClock(j.cmd.Process.Pid) >= until })
}

// profile returns a window with at least a few samples.
func (j *job) profile(t *testing.T) *schema.ProfileWindow {
	t.Helper()
	rig.Eventually(t, "a thread to watch", func() bool {
		j.runFor(t, 30*time.Millisecond)
		return j.update(0).Watching
	})
	j.runFor(t, 8*basePeriod)
	return j.update(1000).Window
}

func wantBusiest(t *testing.T, w *schema.ProfileWindow, want cpukind.Code) {
	t.Helper()
	busiest := slices.MaxFunc(slices.Collect(cpukind.Parts(w)), func(a, b cpukind.Part) int { return int(1000 * (a.CPUSec - b.CPUSec)) })
	if busiest.Code != want || w.Samples == 0 {
		t.Errorf("the busiest code is %v, want %v, in %+v", busiest.Code, want, w)
	}
}

func TestARealProcessIsProfiled(t *testing.T) {
	t.Parallel()
	j := startJob(t, true, exec.Command(compile(t, "solver"), "thread"))
	w := j.profile(t)
	wantBusiest(t, w, cpukind.Code{File: "solver", Function: "compute"})
	if total := cpukind.Split(w).Total(); math.Abs(total-j.last.CPUSec) > 0.03 {
		t.Errorf("the files add up to %v s, but the job used %v s", total, j.last.CPUSec)
	}
}

func TestStrippedCodeIsNamedByItsFile(t *testing.T) {
	t.Parallel()
	j := startJob(t, true, exec.Command(compile(t, "stripped", "-s"), "compute"))
	wantBusiest(t, j.profile(t), cpukind.Code{File: "stripped"})
}

func TestADeletedProgramIsStillRead(t *testing.T) {
	t.Parallel()
	program := compile(t, "my solver", "-no-pie")
	j := startJob(t, true, exec.Command(program, "compute"))
	rig.Must(t, os.Rename(compile(t, "newer", "-Dcompute=other"), program))
	wantBusiest(t, j.profile(t), cpukind.Code{File: "my solver", Function: "compute"})
}

func TestALibraryInAnotherMountNamespaceIsRead(t *testing.T) {
	t.Parallel()
	library, hidden := compile(t, "libsolve.so", "-shared", "-fPIC"), t.TempDir()
	cmd := exec.Command("sh", "-c", `mount -t tmpfs none "$1" && cp "$2" "$1" && exec "$3" load "$1/libsolve.so"`, "sh", hidden, library, compile(t, "host"))
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Unshareflags: syscall.CLONE_NEWNS, Cloneflags: syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	wantBusiest(t, startJob(t, true, cmd).profile(t), cpukind.Code{File: "libsolve.so", Function: "compute"})
}

func TestTheCLibraryCountsForACallerThatWaits(t *testing.T) {
	t.Parallel()
	w := startJob(t, true, exec.Command(compile(t, "static-mpi"), "wait")).profile(t)
	if s := cpukind.Split(w); s[cpukind.MPI] < s.Total()/2 {
		t.Errorf("memchr, called by MPIR_Wait, is not MPI in %+v", w)
	}
}

func TestAThreadThatSwitchesOftenGetsNoTimer(t *testing.T) {
	t.Parallel()
	j := startJob(t, true, exec.Command(compile(t, "solver"), "compute"))
	j.profile(t)
	watched := j.threads[0]
	// The real count is compared with a far lower one, so that the test does not depend on the machine's speed.
	watched.switches, watched.switchesAt = 0, time.Now()
	j.adjust(watched, cpuTime{system: j.elapsedSec}, watched.switchesAt.Add(time.Nanosecond))
	if watched.ring != nil {
		t.Error("the thread is still sampled")
	}
	j.adjust(watched, cpuTime{}, time.Now())
	if watched.ring == nil {
		t.Error("the thread is not sampled again when it has calmed down")
	}
}

func TestWhichThreadsSleepTooOftenToBeSampled(t *testing.T) {
	for name, c := range map[string]struct {
		sleeps, ranSec float64 // in a second
		want           bool
	}{
		"a pipe's ping-pong": {100_000, 0.5, true}, "a shell's loop": {900, 0.1, true},
		"a rank that uses TCP": {900, 0.9, false}, "a thread that polls": {50, 0.001, false},
	} {
		if got := isTooOften(c.sleeps, 1, c.ranSec); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestWithoutPermissionOnlyTheMPILibraryIsFound(t *testing.T) {
	t.Parallel()
	j := startJob(t, false, exec.Command(compile(t, "host"), "load", compile(t, "libmpi.so.40", "-shared", "-fPIC")))
	j.runFor(t, 50*time.Millisecond)
	first := j.update(1000)
	if w := first.Window; w == nil || w.MPILibrary != "libmpi.so.40" || w.Files != nil || first.Watching {
		t.Errorf("got %+v", w)
	}
	if again := j.update(1000).Window; again != nil {
		t.Errorf("it is said twice: %+v", again)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for level, want := range map[string]string{"3": "kernel.perf_event_paranoid=2", "4": "paranoid is 4", "2": "seccomp", "-1": "seccomp", "": "no perf events"} {
		if got := refusal(unix.EACCES, level).Error(); !strings.Contains(got, want) {
			t.Errorf("at level %q: %s", level, got)
		}
	}
}

func TestSymbolsAgreeWithTheStandardLibrary(t *testing.T) {
	t.Parallel()
	image, err := os.ReadFile(compile(t, "solver", "-no-pie"))
	rig.Must(t, err)
	reference, err := elf.NewFile(bytes.NewReader(image))
	rig.Must(t, err)
	symbols, _ := reference.Symbols()
	text := reference.Section(".text")
	var offsets []uint64
	for i := range text.Size {
		offsets = append(offsets, text.Offset+i)
	}
	table, err := findSymbolTable(bytes.NewReader(image), readBudget)
	rig.Must(t, err)
	found, err := table.lookUp(bytes.NewReader(image), offsets)
	rig.Must(t, err)
	var cache symbolCache
	cache.add(found)
	for i, offset := range offsets {
		want := ""
		for _, s := range slices.Backward(symbols) {
			if elf.ST_TYPE(s.Info) == elf.STT_FUNC && text.Addr+uint64(i)-s.Value < s.Size {
				want = s.Name
			}
		}
		if got, known := cache.find(offset); got != want || !known {
			t.Fatalf("offset %#x is in %q (known: %v), want %q", offset, got, known, want)
		}
	}

	// A damaged file may give any names, but no panic.
	for at := range image {
		if at > elfHeaderBytes+12*segmentBytes && at < len(image)-len(reference.Sections)*sectionBytes {
			continue
		}
		image[at] ^= 0xff
		if table, err := findSymbolTable(bytes.NewReader(image), 1<<20); err == nil {
			_, _ = table.lookUp(bytes.NewReader(image), offsets[:2])
		}
		image[at] ^= 0xff
	}
}

func TestReadingStopsAtTheBudget(t *testing.T) {
	t.Parallel()
	program := compile(t, "solver")
	var r resolver
	readings := 0
	for range 1000 {
		f := &file{path: program}
		if r.read(lookup{f, os.Getpid(), []uint64{1}}); len(f.symbols.ranges) > 0 {
			readings++
		}
	}
	rig.Between(t, "readings", readings, 100, readBudget/openCost)
}

func TestAFewThreadsStandForTheRest(t *testing.T) {
	watched := func(file string, cpu cpuTime) *thread {
		t := &thread{process: &process{}, tid: 1, cpu: cpu}
		t.count(cpukind.Call{File: file}, false)
		return t
	}
	// One thread does much, 40 ranks do little, and short-lived processes use 20 s.
	w := window{knownSec: 50, busyThreads: 41}
	w.add(watched("solver", cpuTime{user: 10}), true)
	w.add(watched("libmpi.so.40", cpuTime{user: 0.75, system: 0.25}), false)
	got := cpukind.Split(w.event(Reading{CPUSec: 70, SystemSec: 15, WindowBytes: 1000}))
	if want := (cpukind.Seconds{cpukind.Application: 10, cpukind.MPI: 30, cpukind.Kernel: 15, cpukind.Unknown: 15}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKernelTimeGoesToTheCodeThatMakesSystemCalls(t *testing.T) {
	poll := cpukind.Call{File: "libc.so.6", Caller: cpukind.Code{File: "libopen-pal.so.40"}}
	split := func(cpu cpuTime, samples int) (s cpukind.Seconds) {
		u := usage{cpu: cpu}
		u.count(poll, true)
		for range samples - 1 {
			u.count(cpukind.Call{File: "solver"}, false)
		}
		u.spread(func(call cpukind.Call, seconds float64) { s[call.Kind()] += seconds })
		return s
	}
	if s := split(cpuTime{8, 4}, 8); s != (cpukind.Seconds{cpukind.Application: 7, cpukind.MPI: 5}) {
		t.Errorf("polling: %v", s)
	}
	if s := split(cpuTime{8, 1000}, 8); s[cpukind.Kernel] != 1000-maxKernelPerSample {
		t.Errorf("one poll among long writes: %v", s)
	}
}

func TestALineFitsItsLimitAndKeepsTheKinds(t *testing.T) {
	var all calls
	for i := range 300 {
		all.add(cpukind.Call{File: "solver", Function: fmt.Sprintf("a_function_with_a_long_name_%d", i)}, 2)
		all.add(cpukind.Call{File: fmt.Sprintf("plugin%d.so", i%100)}, 0.01)
	}
	all.add(cpukind.Call{File: "solver", Function: "MPIR_Wait"}, 1)
	for _, limit := range []int{400, 1300, 4000} {
		event := emptyEvent(time.Now().Add(-time.Minute), time.Now())
		addFiles(event, all, limit)
		line, _ := json.Marshal(event)
		rig.Between(t, "the line's length", len(line), limit*2/3, limit)
		if s := cpukind.Split(event); s[cpukind.MPI] != 1 || math.Abs(s.Total()-604) > 0.01 {
			t.Errorf("within %d bytes: %v", limit, s)
		}
	}
}

func TestProcessesTakeTurns(t *testing.T) {
	t.Parallel()
	program := compile(t, "solver")
	first := startJob(t, true, exec.Command(program, "compute"))
	p, jobs := first.Profiler, []*job{first}
	for range 2 {
		jobs = append(jobs, startJob(t, true, exec.Command(program, "compute")))
	}
	p.slots = 1
	watched := map[int]bool{}
	rig.Eventually(t, "each process to have a turn", func() bool {
		first.runFor(t, 3*basePeriod)
		r := Reading{Time: time.Now(), WindowBytes: 1000}
		for _, j := range jobs {
			r.CPUSec, r.PIDs = r.CPUSec+procfs.CPUClock(j.cmd.Process.Pid).Seconds(), append(r.PIDs, j.cmd.Process.Pid)
		}
		slices.Sort(r.PIDs)
		p.Update(r)
		for _, thread := range p.threads {
			watched[thread.tid] = true
		}
		rig.Between(t, "threads", len(p.threads), 0, 1)
		return len(watched) == len(jobs)
	})
}

func TestAllTakeNewTurnsWhenThoseWatchedOnlySpin(t *testing.T) {
	for file, want := range map[string]int{"solver": 1, "libmpi.so.40": 0} {
		p := New(Reading{}, false)
		p.slots, p.cores, p.processes.busy = 2, 3, []*process{{cores: 1}, {cores: 1}, {cores: 1}}
		for _, rank := range p.processes.busy[:2] {
			watched := &thread{process: rank, cores: 1, cpu: cpuTime{user: 10}}
			watched.count(cpukind.Call{File: file}, false)
			p.threads = append(p.threads, watched)
		}
		p.window.knownSec, p.window.busyThreads = 30, 3
		if p.endWindow(Reading{CPUSec: 30, WindowBytes: 1000}); len(p.threads) != want {
			t.Errorf("in %s, %d threads are still watched, want %d", file, len(p.threads), want)
		}
	}
}

func TestTheKernelGetsNoMoreThanTheJobsSystemTime(t *testing.T) {
	w := newWindow(Reading{})
	w.major.cpu = cpuTime{user: 5, system: 3}
	w.major.seconds = calls{{File: "solver"}: 5, {File: schema.FileKernel}: 3}
	if got := cpukind.Split(w.event(Reading{CPUSec: 8, SystemSec: 1, WindowBytes: 1000})); got[cpukind.Kernel] != 1 || got[cpukind.Application] != 7 {
		t.Errorf("got %v, want 1 s in the kernel and 7 in the application", got)
	}
}
