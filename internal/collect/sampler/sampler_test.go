package sampler

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

const jobDir = "sys/fs/cgroup/system.slice/slurmstepd.scope/job_5"

// node is a made-up v2 host, sampled once a second.
type node struct {
	*testing.T
	root string
	now  time.Time
	*Sampler
}

func newNode(t *testing.T) *node {
	n := &node{T: t, root: t.TempDir(), now: time.Unix(1_700_000_000, 0)}
	rig.WriteFiles(t, n.root, map[string]string{
		"proc/self/mountinfo": "1 1 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
		"proc/self/cgroup":    "0::/system.slice/slurmstepd.scope/job_5/step_0\n",
		"proc/1/stat":         "",
	})
	return n
}

func (n *node) start(config Config) {
	config.Sysroot, config.Job = n.root, cgroup.Job{ID: "5"}
	n.Sampler, _ = newWithTimeouts(config, func() time.Time { return n.now }, timeouts{time.Minute, time.Minute, time.Hour})
	n.Cleanup(n.Close)
}

// has sets the job's CPU time, a quarter of it in the kernel, and its memory.
func (n *node) has(cpuSec float64, memory, peak int) {
	usec := int(cpuSec * 1e6)
	rig.WriteFiles(n.T, filepath.Join(n.root, jobDir), map[string]string{
		"cpu.stat":       fmt.Sprintf("usage_usec %d\nuser_usec %d\nsystem_usec %d\n", usec, usec*3/4, usec/4),
		"memory.current": fmt.Sprint(memory), "memory.peak": fmt.Sprint(peak), "cpuset.cpus.effective": "1-2", "cgroup.procs": "",
	})
}

// vanish keeps the directory under another name, so that the next has another inode.
func (n *node) vanish() {
	rig.Must(n.T, os.Rename(filepath.Join(n.root, jobDir), filepath.Join(n.TempDir(), "gone")))
}

func (n *node) tick(wantPct, wantTotal float64, wantPeak uint64) *schema.Sample {
	n.Helper()
	n.now = n.now.Add(time.Second)
	s := n.Sample(n.now, false)
	var peak uint64
	if s.CgroupMemPeakBytes != nil {
		peak = *s.CgroupMemPeakBytes
	}
	if s.CPUPctSum != wantPct || *s.CPUUsageSec != wantTotal || peak != wantPeak || s.DtSec != 1 {
		n.Errorf("at %v s: %v%%, %v s in all, peak %d; want %v%%, %v s, %d", *s.ElapsedSec, s.CPUPctSum, *s.CPUUsageSec, peak, wantPct, wantTotal, wantPeak)
	}
	return s
}

func TestThePastIsInNoTotalOrPeak(t *testing.T) {
	n := newNode(t)
	n.has(500, 10, 900)
	n.start(Config{})
	n.has(502, 20, 900)
	s := n.tick(200, 2, 20)
	if *s.CPUUserSec != 1.5 || *s.CPUSystemSec != 0.5 || s.CPUEfficiencyPct != 100 {
		t.Errorf("user %v, system %v, efficiency %v", *s.CPUUserSec, *s.CPUSystemSec, s.CPUEfficiencyPct)
	}
	n.has(502, 15, 950) // a spike between samples
	n.tick(0, 2, 950)
}

func TestACounterThatFallsCarriesOver(t *testing.T) {
	n := newNode(t)
	n.has(500, 1, 1)
	n.start(Config{})
	n.has(501, 1, 1)
	n.tick(100, 1, 1)
	n.has(400, 1, 1)
	n.tick(0, 1, 1)
	n.has(400.5, 1, 1)
	n.tick(50, 1.5, 1)
}

func TestACgroupThatComesAndGoesAddsUp(t *testing.T) {
	n := newNode(t)
	n.start(Config{Outside: true})
	if s := n.tick(0, 0, 0); len(s.AllowedCPUs) != 0 || n.CgroupVersion() != "none" {
		t.Errorf("before the job: CPUs %v, %s", s.AllowedCPUs, n.CgroupVersion())
	}
	n.has(0.5, 10, 30)
	n.tick(50, 0.5, 30)
	n.has(1, 10, 30)
	n.Peek(n.now, false) // as when its last task ends
	n.vanish()
	if s := n.tick(50, 1, 30); s.CgroupMemBytes != nil {
		t.Errorf("a cgroup that has gone holds %d bytes", *s.CgroupMemBytes)
	}
	n.has(1.5, 5, 5) // more than the last one had, and all of it new
	n.tick(150, 2.5, 30)
}

func TestAnOOMKillOutlivesItsCgroup(t *testing.T) {
	for neighbours, want := range []uint64{1, 0} {
		n := newNode(t)
		n.has(0, 0, 0)
		scope := filepath.Join(n.root, filepath.Dir(jobDir))
		rig.WriteFiles(t, scope, map[string]string{"memory.events": "oom_kill 7", "job_5/memory.events": "oom_kill 0"})
		n.start(Config{Outside: true})
		n.vanish()
		rig.WriteFiles(t, scope, map[string]string{"memory.events": "oom_kill 8", "job_6/memory.events": fmt.Sprint("oom_kill ", neighbours)})
		if got := *n.tick(0, 0, 0).OOMKills; got != want {
			t.Errorf("with %d kills in the job beside it: %d, want %d", neighbours, got, want)
		}
	}
}

func TestCoresOnV2AreTheCpusets(t *testing.T) {
	n := newNode(t)
	stat := func(busy, idle int) {
		line := fmt.Sprintf("%d 0 0 %d 0 0 0 0\n", busy, idle)
		rig.WriteFiles(t, n.root, map[string]string{"proc/stat": "cpu0 " + line + "cpu1 " + line + "cpu3 " + line})
	}
	n.has(0, 0, 0)
	stat(100, 100)
	n.start(Config{})
	stat(175, 125)
	if got := n.tick(0, 0, 0).SystemPerCPUPct; !slices.Equal(got, []float64{0, 75, 0, 0}) {
		t.Errorf("got %v; CPUs 0 and 3 are not the job's, and 2 is offline", got)
	}
}

func TestWhatIsMissingIsAbsentAndSaidOnce(t *testing.T) {
	n := newNode(t)
	n.has(1, 1, 1)
	n.start(Config{Disabled: []string{"memory"}})
	n.StartProfile()
	said := map[string]string{}
	for _, source := range n.Changes() {
		said[source.Name] = source.Status + " " + source.Scope + source.Reason
	}
	for name, want := range map[string]string{"cpu": "ok job", "memory": "disabled ", "block-io": "unavailable the job's cgroup has no I/O controller"} {
		if said[name] != want {
			t.Errorf("%s: %q, want %q", name, said[name], want)
		}
	}
	s := n.tick(0, 0, 0)
	if s.CgroupMemBytes != nil || s.MemWorkingBytes != nil || s.CgroupIOReadBytes != nil || s.OOMKills != nil || s.NetRecvBytesTotal != nil {
		t.Errorf("something that was not measured is there: %+v", s)
	}
	if again := n.Changes(); again != nil || len(said) != len(Names())-1 {
		t.Errorf("first said %v, then %v", said, again)
	}
}

func TestTheScanStretchesWithTheProcesses(t *testing.T) {
	for procs, want := range map[uint64]time.Duration{1: 5, 24: 5, 48: 10, 160: 10, 480: 30, 5000: 30} {
		rig.Between(t, fmt.Sprint(procs, " processes"), scanPeriod(procs, time.Hour).Seconds(), float64(want)*0.9, float64(want))
	}
	rig.Between(t, "48 processes, early on", scanPeriod(48, 20*time.Second).Seconds(), 4.5, 5)
}

func TestACgroupThatGoesFromUnderALoggerInsideIt(t *testing.T) {
	n := newNode(t)
	n.has(500, 10, 10)
	n.start(Config{})
	n.has(501, 40, 40)
	n.tick(100, 1, 40)
	n.vanish()
	n.Changes()
	n.tick(0, 1, 40)
	if said := n.Changes(); !slices.ContainsFunc(said, func(s schema.Source) bool { return s.Name == "cpu" && s.Status == "failed" }) {
		t.Errorf("the log is told only %v", said)
	}
	n.has(0.25, 5, 5)
	n.tick(25, 1.25, 40)
	if said := n.Changes(); !slices.ContainsFunc(said, func(s schema.Source) bool { return s.Name == "cpu" && s.Status == "ok" }) {
		t.Errorf("of its return the log is told only %v", said)
	}
}

func TestACgroupMadeAgainBetweenTwoTicks(t *testing.T) {
	n := newNode(t)
	n.has(500, 10, 10)
	n.start(Config{Outside: true})
	for range setupReads {
		n.tick(0, 0, 10)
	}
	n.vanish()
	n.has(0.5, 5, 5)
	// The kernel would fail every read of the old one. Here a file that is missing does that.
	rig.Must(t, os.Remove(filepath.Join(n.root, jobDir, "memory.peak")))
	n.tick(50, 0.5, 10)
}

func TestCPUAccountingThatComesLateIsFound(t *testing.T) {
	n := newNode(t)
	rig.WriteFiles(t, n.root, map[string]string{
		"proc/self/mountinfo": "1 1 0:1 / /sys/fs/cgroup/freezer rw - cgroup cgroup rw,freezer\n2 1 0:2 / /sys/fs/cgroup/cpuacct rw - cgroup cgroup rw,cpuacct\n",
		"sys/fs/cgroup/freezer/slurm/uid_7/job_5/cgroup.procs": "", "sys/fs/cgroup/cpuacct/cgroup.procs": "",
	})
	n.start(Config{Outside: true})
	for range 2 * setupReads {
		n.tick(0, 0, 0)
	}
	rig.WriteFiles(t, n.root, map[string]string{"sys/fs/cgroup/cpuacct/slurm/uid_7/job_5/cpuacct.usage": "500000000"})
	n.tick(50, 0.5, 0)
}
