package procfs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tests/rig"
)

// fake is a process in a made-up /proc. Its written bytes are as many as its
// ticks, own and reaped together, so that both kinds of counter have one answer.
type fake struct {
	pid, parent, group int
	start, own, reaped uint64
	environ            string
	unreadable         bool
}

func lay(t *testing.T, fs FS, all ...fake) (pids []int) {
	t.Helper()
	stale, _ := filepath.Glob(fs.path("proc/*"))
	for _, p := range all {
		dir := fs.pidPath(p.pid, "")
		stale = slices.DeleteFunc(stale, func(s string) bool { return s+"/" == dir })
		files := map[string]string{
			"stat": fmt.Sprintf("%d (a) R 1\n(b) S %d %d 1 0 -1 0 0 0 0 0 %d 0 %d 0 20 0 1 0 %d 0 2 0\n",
				p.pid, p.parent, p.group, p.own, p.reaped, p.start),
			"environ": "A=b\x00" + p.environ + "\x00",
		}
		if !p.unreadable {
			files["io"] = fmt.Sprintf("write_bytes: %d\n", p.own+p.reaped)
		}
		rig.WriteFiles(t, dir, files)
		pids = append(pids, p.pid)
	}
	for _, dir := range stale {
		rig.Must(t, os.RemoveAll(dir))
	}
	return pids
}

func TestEverythingCountsOnce(t *testing.T) {
	shell := func(reaped uint64) fake { return fake{pid: 10, parent: 1, own: 500, reaped: 300 + reaped} }
	child := func(own uint64) fake { return fake{pid: 11, parent: 10, start: 5, own: own} }
	for name, c := range map[string]struct {
		scans [][]fake
		want  uint64
	}{
		"the past is left out":            {[][]fake{{shell(0)}}, 0},
		"a child too short to be seen":    {[][]fake{{shell(7)}}, 7},
		"a child that is reaped":          {[][]fake{{shell(0), child(40)}, {shell(50)}}, 50},
		"a parent read just too soon":     {[][]fake{{shell(0), child(40)}, {shell(0)}, {shell(50)}}, 50},
		"a child reaped by someone else":  {[][]fake{{shell(0), child(40)}, {shell(0)}, {shell(0)}, {shell(5)}}, 45},
		"a child and grandchild together": {[][]fake{{shell(0), child(40), {pid: 12, parent: 11, own: 30}}, {shell(75)}}, 75},
		"an orphan":                       {[][]fake{{shell(0), {pid: 12, parent: 1, own: 30}}, {shell(4)}}, 34},
		"a PID that is used again":        {[][]fake{{shell(0), child(40)}, {shell(40), {pid: 11, parent: 10, start: 9, own: 3}}}, 43},
	} {
		t.Run(name, func(t *testing.T) {
			fs := FS(t.TempDir())
			scanner := NewScanner(fs)
			defer scanner.Close()
			u := scanner.Scan(lay(t, fs, shell(0)), ScanOptions{Baseline: true})
			for _, scan := range c.scans {
				before := u.Totals[UserTicks]
				if u = scanner.Scan(lay(t, fs, scan...), ScanOptions{}); u.Totals[UserTicks] < before {
					t.Errorf("the total fell from %d to %d", before, u.Totals[UserTicks])
				}
			}
			if u.Totals[UserTicks] != c.want || u.Totals[WriteBytes] != c.want {
				t.Errorf("%d ticks and %d bytes, want %d of each", u.Totals[UserTicks], u.Totals[WriteBytes], c.want)
			}
		})
	}
}

func TestAnUnreadableParentInheritsNoIO(t *testing.T) {
	fs := FS(t.TempDir())
	scanner := NewScanner(fs)
	stepd := fake{pid: 10, parent: 1, unreadable: true}
	scanner.Scan(lay(t, fs, stepd, fake{pid: 11, parent: 10, own: 40}, fake{pid: 12, parent: 10}), ScanOptions{})
	stepd.reaped = 40
	u := scanner.Scan(lay(t, fs, stepd, fake{pid: 12, parent: 10, own: 5}), ScanOptions{})
	if u.Totals[WriteBytes] != 45 || u.Totals[UserTicks] != 45 || u.Procs != 2 || u.Unreadable != 1 {
		t.Errorf("got %+v", u)
	}
}

func TestDescriptorsAreRationed(t *testing.T) {
	fs := FS(t.TempDir())
	scanner := NewScanner(fs)
	scanner.slots = 1
	u := scanner.Scan(lay(t, fs, fake{pid: 10, own: 1}, fake{pid: 11, own: 2}), ScanOptions{})
	if u.Totals[UserTicks] != 3 || scanner.known[10].statFile == nil || scanner.known[11].statFile != nil {
		t.Errorf("total %d; files %v and %v", u.Totals[UserTicks], scanner.known[10].statFile, scanner.known[11].statFile)
	}
}

func TestTreeMembers(t *testing.T) {
	fs := FS(t.TempDir())
	all := []fake{
		{pid: 5, parent: 1, group: 5},                        // an ancestor
		{pid: 6, parent: 5, group: 5},                        // its other child
		{pid: 10, parent: 5, group: 10, start: 7},            // the root
		{pid: 9, parent: 11, group: 10},                      // a grandchild, after PIDs wrapped
		{pid: 11, parent: 10, group: 10},                     // a child
		{pid: 12, parent: 10, environ: "PBS_JOBID=1.a"},      // the logger
		{pid: 13, parent: 12, environ: "PBS_JOBID=1.a"},      // its query
		{pid: 14, parent: 1, group: 10, start: 8},            // an orphan in the root's group
		{pid: 15, parent: 6, group: 10, start: 8},            // one that a subreaper has taken
		{pid: 16, parent: 5, group: 10, start: 8},            // the root's neighbour in a pipeline
		{pid: 17, parent: 16, group: 10, start: 8},           // and its child
		{pid: 20, parent: 1, environ: "PBS_JOBID=1.a"},       // a task of the job
		{pid: 21, parent: 1, environ: "PBS_JOBID=1.another"}, // one of another job
	}
	lay(t, fs, all...)
	tree := NewTree(fs, "PBS_JOBID=1.a", os.Getuid())
	tree.Exclude(12)
	tree.AddRoot(10)
	if diff := cmp.Diff([]int{9, 10, 11, 14, 15, 20}, must(tree.PIDs(true))); diff != "" {
		t.Error(diff)
	}
	lay(t, fs, all[0], fake{pid: 9, parent: 1})
	if diff := cmp.Diff([]int{9}, must(tree.PIDs(true))); diff != "" {
		t.Errorf("an orphan did not stay: %s", diff)
	}
	lay(t, fs, all[11])
	if pids := must(NewTree(fs, "PBS_JOBID=1.a", os.Getuid()+1).PIDs(true)); len(pids) > 0 {
		t.Errorf("another user's %v were taken", pids)
	}
}

func TestAnExitIsAwaited(t *testing.T) {
	child := exec.Command("sleep", "600")
	rig.Must(t, child.Start())
	defer func() { _ = child.Wait() }()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	early := AwaitExit(ctx, child.Process.Pid)
	time.AfterFunc(50*time.Millisecond, func() { _ = child.Process.Kill() })
	if late := AwaitExit(t.Context(), child.Process.Pid); early || !late {
		t.Errorf("while it ran: %v; once it was killed: %v", early, late)
	}
}

func TestNameWithBracketsAndANewline(t *testing.T) {
	fs := FS(t.TempDir())
	lay(t, fs, fake{pid: 10, parent: 3})
	if stat := must(fs.Stat(10)); stat.Name() != "a) R 1\n(b" || stat.Parent != 3 || stat.Zombie {
		t.Errorf("got %q, %+v", stat.Name(), stat)
	}
}

func TestOfflineCPUsAndSiblings(t *testing.T) {
	fs := FS(t.TempDir())
	rig.WriteFiles(t, string(fs), map[string]string{
		"proc/stat": "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 1 2 3 4 5 6 7 8 100 100\ncpu2 1 0 0 1 0 0 0 0 0 0\nintr 5\n",
		"sys/devices/system/cpu/cpu0/topology/thread_siblings_list": "0,2\n",
		"sys/devices/system/cpu/cpu1/topology/thread_siblings_list": "1,3\n",
	})
	if diff := cmp.Diff([]CPUTicks{{true, 3, 16, 9, 5, 8}, {}, {true, 1, 0, 1, 0, 0}}, must(must(fs.OpenCPUTimes()).Read(nil))); diff != "" {
		t.Error(diff)
	}
	if cores := fs.PhysicalCores([]int{0, 1, 2}); cores != 2 {
		t.Errorf("%d physical cores, want 2", cores)
	}
}

func TestNetworkCountsPortsOnce(t *testing.T) {
	fs := FS(t.TempDir())
	write := func(eth0, eth1 int) {
		line := func(name string, n int) string { return fmt.Sprintf("%s: %d 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n", name, n) }
		rig.WriteFiles(t, string(fs), map[string]string{
			"proc/net/dev":              line("lo", eth0) + line("bond0", eth0+eth1) + line("eth0", eth0) + line("eth1", eth1),
			"sys/class/net/eth0/device": "", "sys/class/net/eth1/device": "",
		})
	}
	write(1000, 1000)
	network := must(fs.OpenNetwork())
	write(1500, 3) // eth1 is reset
	must(network.Read())
	write(1500, 10)
	if got := must(network.Read()).RecvBytes; got != 507 {
		t.Errorf("received %d, want 507", got)
	}
}

// The subshell stands for pbs_mom's fork, which waits for the launch hooks.
func TestATaskThatIsLongInStartingIsFound(t *testing.T) {
	variable := fmt.Sprintf("PBS_JOBID=%d.late", os.Getpid())
	mom := exec.Command("bash", "-c", "(echo $BASHPID; read -r; exec env "+variable+" cat); :")
	input, output := must(mom.StdinPipe()), must(mom.StdoutPipe())
	rig.Must(t, mom.Start())
	defer func() { _, _ = input.Close(), mom.Wait() }()
	var task int
	must(fmt.Fscanln(output, &task))
	tree := NewTree("", variable, os.Getuid())
	defer tree.Close()
	for _, thorough := range []bool{true, true, true, false} {
		if pids := must(tree.PIDs(thorough)); len(pids) > 0 {
			t.Fatalf("%v were taken too early", pids)
		}
	}
	must(fmt.Fprint(input, "go\nagain\n"))
	must(fmt.Fscanln(output, new(string)))
	if pids := must(tree.PIDs(false)); !slices.Equal(pids, []int{task}) {
		t.Errorf("got %v, want %d", pids, task)
	}
}
