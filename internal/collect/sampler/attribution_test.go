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

// second lets a second pass, after which the job has used cpuSec. It returns the programs' CPU time if their window has ended.
func (n *node) second(cpuSec float64, all ...process) string {
	n.has(cpuSec, 0, 0)
	n.runs(all...)
	n.now = n.now.Add(time.Second)
	n.Sample(n.now, false)
	event := eventOf[schema.Programs](n.Events(Tick))
	if event == nil {
		return ""
	}
	var used []string
	for _, p := range event.Programs {
		used = append(used, fmt.Sprint(p.Label(), " ", p.CPUSec))
	}
	return strings.Join(used, ", ")
}

func (n *node) ends(pid int) error {
	return os.RemoveAll(filepath.Join(n.root, "proc", fmt.Sprint(pid)))
}

func TestAProgramKeepsWhatItUsedAfterItsLastScan(t *testing.T) {
	shell := process{10, 1, "bash", 0, 0, 1}
	n := startRunning(t, nil, shell)
	for second := 1; second <= 11; second++ { // the last scan is some seconds before its end
		if got := n.second(float64(4*second), shell, process{11, 10, "bwa", 1, 400 * second, 9}); got != "" {
			t.Fatalf("a window ended after %d s: %s", second, got)
		}
	}
	rig.Must(t, n.ends(11))
	if got, want := n.second(46.5, shell, process{12, 10, "samtools", 2, 50, 5}), "bwa 46, samtools 0.5, bash 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAGlimpsedProcessIsNotGivenItsSiblingsTime(t *testing.T) {
	shell := process{10, 1, "bash", 0, 0, 1}
	n := startRunning(t, nil, shell)
	n.second(1, shell, process{11, 10, "grep", 1, 10, 1})
	rig.Must(t, n.ends(11))
	if got, want := n.second(2, shell), "grep 0.2, bash 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProgramsThatComeAndGoBringNoFloodOfScansOrWindows(t *testing.T) {
	n, windows := startRunning(t, nil), 0
	for second := range 300 {
		if second > 0 {
			rig.Must(t, n.ends(99+second))
		}
		if n.second(float64(second+1), process{100 + second, 1, fmt.Sprint("p", second), second, 100, 1}) != "" {
			windows++
		}
	}
	rig.Between(t, "windows", windows, 10, 36)
}

func TestScriptsTellInterpretersApartUnlessDisabled(t *testing.T) {
	for want, disabled := range map[string][]string{"python3 a.py 3|python3 b.py 0.5": nil, "python3 3.5": {DisableScripts}} {
		n := newNode(t)
		n.has(0, 0, 0)
		n.runs()
		n.start(Config{Disabled: disabled})
		rig.WriteFiles(t, filepath.Join(n.root, "proc"), files{
			"10/cmdline": "python3\x00/x/a.py\x00--token\x00secret\x00", "11/cmdline": "python3\x00-c\x00secret\x00", "12/cmdline": "python3\x00b.py\x00",
		})
		n.runs(process{10, 1, "python3", 1, 100, 1}, process{11, 10, "python3", 2, 200, 1}, process{12, 10, "python3", 3, 50, 1})
		n.then(nil)
		var got []string
		for _, p := range eventOf[schema.Programs](n.Events(End)).Programs {
			got = append(got, fmt.Sprint(p.Label(), " ", p.CPUSec))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
