package procfs

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/tests/rig"
)

// echoer is a real process that does nothing until it is given a line to repeat.
type echoer struct {
	pid int
	say func(string)
}

func startEchoer(t *testing.T, program string) echoer {
	cmd := exec.Command(program, "-c", "while read -r line; do eval \"echo $line\"; done")
	in, out := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	rig.Must(t, cmd.Start())
	t.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	e := echoer{cmd.Process.Pid, func(line string) { must(fmt.Fprintln(in, line)); must(out.ReadString('\n')) }}
	e.say("")
	return e
}

func TestAProcessAtRestIsNotReadAndMissesNothing(t *testing.T) {
	e, scanner := startEchoer(t, "sh"), NewScanner("")
	defer scanner.Close()
	pids := []int{e.pid}
	rig.Eventually(t, "it to be passed over", func() bool {
		scanner.Scan(pids, ScanOptions{Full: true, Baseline: true})
		scanner.known[e.pid].stat.Threads = 99 // which a reading would put right
		return scanner.Scan(pids, ScanOptions{Full: true}).Threads == 99
	})
	u := scanner.Scan(pids, ScanOptions{Full: true, Thorough: true})
	if u.Threads != 1 {
		t.Errorf("a thorough scan finds %d threads", u.Threads)
	}
	e.say("123456789") // far less work than a tick
	rig.Eventually(t, "its ten bytes", func() bool {
		scanner.Scan(pids, ScanOptions{})
		return scanner.Scan(pids, ScanOptions{Full: true}).Totals[WriteCallBytes] == u.Totals[WriteCallBytes]+10
	})
}

func TestAThoroughScanCountsWhatAProcessOpenedBeforeItCameToRest(t *testing.T) {
	e, scanner := startEchoer(t, "sh"), NewScanner("")
	defer scanner.Close()
	scan := func(times int, thorough bool) (u Usage) {
		for range times {
			u = scanner.Scan([]int{e.pid}, ScanOptions{Full: true, Thorough: thorough})
		}
		return u
	}
	before := scan(descriptorScans+1, true).Descriptors
	e.say("opening; exec 7<&0 8<&0")
	e.say("")
	scan(3, false) // these read it, and do not count
	if got := scan(1, true).Descriptors; got != before+2 {
		t.Errorf("it has %d descriptors, and had %d", got, before)
	}
}

func TestARealProcessWithAnAwkwardName(t *testing.T) {
	const name = "a) R 1\n(b"
	link := filepath.Join(t.TempDir(), name)
	rig.Must(t, os.Symlink(must(exec.LookPath("bash")), link))
	scanner := NewScanner("")
	defer scanner.Close()
	scanner.Scan([]int{startEchoer(t, link).pid}, ScanOptions{Full: true})
	if m, p := scanner.Members(), scanner.TakePrograms(); len(m) != 1 || m[0].Parent != os.Getpid() || p[0].Name != name || p[0].Peak.Threads != 1 {
		t.Errorf("got %+v and %+v", m, p)
	}
}

func TestWhatIsNewIsKnownByTheLatestPID(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"loadavg": ""})
	l := lister{loadavg: must(kernelfile.Open(dir + "/loadavg"))}
	defer l.loadavg.Close()
	var got []string
	for _, latest := range []int{900, 900, 950, 950, 950, 950, 310, 320, 320, 320} {
		rig.WriteFiles(t, dir, map[string]string{"loadavg": fmt.Sprintf("0.1 0.1 0.1 1/9 %d\n", latest)})
		got = append(got, fmt.Sprint(l.newPIDs()))
	}
	want := []string{"0 true", "900 false", "900 true", "900 true", "900 true", "950 false", "0 true", "0 true", "0 true", "310 true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheEndOfProcCanBeListedAlone(t *testing.T) {
	pid := startEchoer(t, "sh").pid
	var listed []int
	rig.Must(t, newLister("").list(pid-1, func(pid int, _ uint64) { listed = append(listed, pid) }))
	if !slices.Contains(listed, pid) || pid > 10 && slices.Contains(listed, 1) {
		t.Errorf("from %d on: %v", pid, listed)
	}
}

func TestATreeFollowsRealProcessesWithoutAThoroughListing(t *testing.T) {
	tree, scanner := NewTree("", "", 0), NewScanner("")
	defer tree.Close()
	defer scanner.Close()
	tree.AddRoot(os.Getpid())
	has := func(pid int) bool {
		scanner.Scan(must(tree.PIDs(false)), ScanOptions{})
		tree.Prune(scanner)
		return slices.Contains(tree.members, pid)
	}
	has(0)
	var pid int
	t.Run("while it lives", func(t *testing.T) {
		if pid = startEchoer(t, "sh").pid; !has(pid) {
			t.Error("a new child is not a member")
		}
		for range 5 { // after which its PID is no longer listed
			has(pid)
		}
	})
	if has(pid) || !has(os.Getpid()) {
		t.Errorf("once %d has ended the members are %v", pid, tree.members)
	}
}
