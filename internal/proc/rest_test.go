package proc

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jobmon/jobmon/internal/kernelfile"
	"github.com/jobmon/jobmon/tests/rig"
)

// echoer is a real process that does nothing until it is given a line to repeat.
type echoer struct {
	pid int
	say func(string)
}

func startEchoer(t *testing.T, program string) echoer {
	cmd := exec.Command(program, "-c", "while read -r line; do echo $line; done")
	in, out := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	rig.Must(t, cmd.Start())
	t.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	e := echoer{cmd.Process.Pid, func(line string) { must(fmt.Fprintln(in, line)); must(out.ReadString('\n')) }}
	e.say("")
	return e
}

func TestAProcessAtRestIsNotReadAndMissesNothing(t *testing.T) {
	e, census := startEchoer(t, "sh"), NewCensus("")
	defer census.Close()
	pids := []int{e.pid}
	rig.Eventually(t, "it to be passed over", func() bool {
		census.Scan(pids, Depth{Full: true, Baseline: true})
		census.known[e.pid].stat.Threads = 99 // which a reading would put right
		return census.Scan(pids, Depth{Full: true}).Threads == 99
	})
	u := census.Scan(pids, Depth{Full: true, Thorough: true})
	if u.Threads != 1 {
		t.Errorf("a thorough scan finds %d threads", u.Threads)
	}
	e.say("123456789") // far less work than a tick
	rig.Eventually(t, "its ten bytes", func() bool {
		census.Scan(pids, Depth{})
		return census.Scan(pids, Depth{Full: true}).Totals[WriteCallBytes] == u.Totals[WriteCallBytes]+10
	})
}

func TestARealProcessWithAnAwkwardName(t *testing.T) {
	const name = "a) R 1\n(b"
	link := filepath.Join(t.TempDir(), name)
	rig.Must(t, os.Symlink(must(exec.LookPath("bash")), link))
	census := NewCensus("")
	defer census.Close()
	census.Scan([]int{startEchoer(t, link).pid}, Depth{Full: true})
	if m, p := census.Members(), census.TakePrograms(); len(m) != 1 || m[0].Parent != os.Getpid() || p[0].Name != name || p[0].Peak.Threads != 1 {
		t.Errorf("got %+v and %+v", m, p)
	}
}

func TestProcIsListedOnlyWhenSomethingWasStarted(t *testing.T) {
	fs := FS(t.TempDir())
	root, child := fake{pid: 10, parent: 1}, fake{pid: 11, parent: 10}
	latest := func(pid int) {
		rig.WriteFiles(t, string(fs), map[string]string{"loadavg": fmt.Sprintf("0.1 0.1 0.1 1/9 %d\n", pid)})
	}
	lay(t, fs, root)
	latest(10)
	tree := NewTree(fs, "", 0)
	tree.loadavg = must(kernelfile.Open(fs.path("loadavg")))
	defer tree.Close()
	tree.AddRoot(10)
	for range 5 {
		must(tree.PIDs(false))
	}
	lay(t, fs, root, child)
	unlisted := must(tree.PIDs(false))
	latest(11)
	if listed := must(tree.PIDs(false)); !slices.Equal(unlisted, []int{10}) || !slices.Equal(listed, []int{10, 11}) {
		t.Errorf("before the latest PID changed: %v; after: %v", unlisted, listed)
	}
}
