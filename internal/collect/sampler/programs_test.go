package sampler

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// process has two threads, and was started at start.
type process struct {
	pid, parent         int
	name                string
	start, ticks, pages int
}

// runs makes all the job's processes.
func (n *node) runs(all ...process) {
	var pids string
	for _, p := range all {
		pids += fmt.Sprintln(p.pid)
		rig.WriteFiles(n.T, filepath.Join(n.root, "proc", fmt.Sprint(p.pid)), files{
			"stat": fmt.Sprintf("%d (%s) S %d 1 1 0 -1 0 0 0 0 0 %d 0 0 0 20 0 2 0 %d 0 %d 0\n", p.pid, p.name, p.parent, p.ticks, p.start, p.pages),
		})
	}
	rig.WriteFiles(n.T, filepath.Join(n.root, jobDir), files{"cgroup.procs": pids})
}

func startRunning(t *testing.T, laid files, all ...process) *node {
	n := newNode(t)
	n.has(0, 0, 0)
	rig.WriteFiles(t, n.root, laid)
	n.runs(all...)
	n.start(Config{})
	return n
}

// wantPrograms takes "name seconds pages processes threads", a second later.
func (n *node) wantPrograms(occasion Occasion, wanted ...string) {
	n.Helper()
	n.then(nil)
	var got []string
	for _, p := range eventOf[schema.Programs](n.Events(occasion)).Programs {
		got = append(got, fmt.Sprintf("%s %v %d %d %d", p.Name, p.CPUSec, p.RSSPeakBytes/uint64(os.Getpagesize()), p.ProcsPeak, p.ThreadsPeak))
	}
	if strings.Join(got, "|") != strings.Join(wanted, "|") {
		n.Errorf("got %q, want %q", got, wanted)
	}
}

func TestProgramsByPhase(t *testing.T) {
	n := startRunning(t, nil, process{10, 1, "bash", 0, 9000, 1})
	n.runs(process{10, 1, "bash", 0, 9010, 1}, process{11, 10, "solver", 1, 100, 50}, process{12, 10, "solver", 1, 200, 70})
	n.then(nil)
	n.runs(process{10, 1, "bash", 0, 9010, 1}, process{11, 10, "solver", 1, 150, 60})
	n.wantPrograms(Mark, "solver 3.5 120 2 4", "bash 0.1 1 1 2")

	// 10 has become another program, and 11 is another process.
	n.runs(process{10, 1, "a) S 1\n(b", 0, 9040, 5}, process{11, 10, "cut \xe6\x97", 7, 20, 3})
	n.wantPrograms(End, "a) S 1\n(b 0.3 5 1 2", "cut \uFFFD 0.2 3 1 2")
}

func TestOnlyTheTopProgramsAreListed(t *testing.T) {
	n := startRunning(t, nil)
	var all []process
	for i := 1; i <= 12; i++ {
		all = append(all, process{100 + i, 1, fmt.Sprint("p", i), 1, 100 * i, 13 - i})
	}
	n.runs(all...)
	var wanted []string
	for _, i := range []int{12, 11, 10, 9, 8, 5, 4, 3, 2, 1} {
		wanted = append(wanted, fmt.Sprintf("p%d %d %d 1 2", i, i, 13-i))
	}
	n.wantPrograms(End, wanted...)
}

func TestJobmonIsNotOneOfTheJobsPrograms(t *testing.T) {
	n := startRunning(t, files{
		"proc/10/cmdline": "jobmon\x00run\x00--\x00cat\x00", "proc/11/status": "SigBlk:\tfffffffffffbfeff\n",
		"proc/12/status": "SigBlk:\t0000000000000000\n", "proc/13/cmdline": "/opt/jobmon\x00node\x00--plan\x00-\x00",
	})
	n.runs(
		process{10, 1, "jobmon", 1, 1, 1}, process{11, 10, "cat", 2, 1, 1}, process{12, 10, "cat", 3, 300, 7},
		process{13, 10, "jobmon", 4, 1, 1}, process{14, 13, "srun", 5, 1, 1}, process{15, 14, "srun", 6, 1, 1},
		process{16, 1, "jobmon-probe", 7, 1, 1}, process{17, 12, "srun", 8, 100, 2}, process{18, 10, "signal-witness", 9, 1, 1})
	n.wantPrograms(End, "cat 3 7 1 2", "srun 1 2 1 2")
	s := n.then(nil)
	n.want("processes and threads", "2,4", s.NProcs, s.NThreads)
}

func TestAProgramsWindowEndsOnAScanAboutEvery30Seconds(t *testing.T) {
	for _, count := range []int{1, 48, 300} {
		var all []process
		for i := range count {
			all = append(all, process{pid: 10 + i, name: "rank"})
		}
		n, windows := startRunning(t, nil, all...), 0
		for range 130 {
			n.then(nil)
			if event := eventOf[schema.Programs](n.Events(Tick)); event != nil {
				windows++
				rig.Between(t, "a window", event.DtSec, 20, 45)
			}
		}
		rig.Between(t, "windows", windows, 3, 5)
	}
}

func TestAFloodOfMarksBringsNoFloodOfEvents(t *testing.T) {
	n, events := startRunning(t, nil, process{pid: 10, name: "bash"}), 0
	n.after(time.Minute, nil)
	n.Events(Tick)
	for range 1000 {
		n.now = n.now.Add(time.Millisecond)
		n.Peek(n.now, false)
		events += len(n.Events(Mark))
	}
	rig.Between(t, "events in a second", events, 1, 10)
}

// The fakes have no io file, as if they were root's.
func TestUnreadableProcessesAreCountedAndStillMeasured(t *testing.T) {
	n := startRunning(t, files{"proc/11/io": "wchar: 5\n"}, process{10, 1, "slurmstepd", 0, 0, 1}, process{11, 10, "solver", 1, 0, 1})
	n.runs(process{10, 1, "slurmstepd", 0, 7, 1}, process{11, 10, "solver", 1, 9, 1}, process{12, 10, "hidden", 2, 1, 1})
	rig.Must(t, os.RemoveAll(filepath.Join(n.root, "proc/12"))) // as under hidepid, or one that has just ended
	s := n.then(files{"proc/11/io": "wchar: 25\n"})
	n.want("processes, unreadable ones and bytes written", "2,1,20", s.NProcs, s.NProcsUnreadable, s.IOWriteSyscallBytes)
	n.wantPrograms(End, "solver 0.09 1 1 2", "slurmstepd 0.07 1 1 2")
}
