package waits

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func startSleep(t *testing.T) procfs.Member {
	cmd := exec.Command("sleep", "1000")
	rig.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	stat, err := procfs.FS("").Stat(cmd.Process.Pid)
	rig.Must(t, err)
	return procfs.Member{PID: cmd.Process.Pid, Stat: stat}
}

func TestRealProcessesAreGroupedByWhereTheyWait(t *testing.T) {
	members := []procfs.Member{startSleep(t), startSleep(t), startSleep(t), {PID: 1 << 30, Threads: 5}}
	rig.Must(t, syscall.Kill(members[0].PID, syscall.SIGSTOP))
	rig.Eventually(t, "two sleep, one is stopped, and one has gone", func() bool {
		groups, omitted := Read("", members)
		return len(groups) == 2 && omitted == 5 && groups[1].State == "T" &&
			groups[0] == schema.Wait{Program: "sleep", State: "S", Channel: groups[0].Channel, Threads: 2} && strings.Contains(groups[0].Channel, "sleep")
	})
}

// standIn puts a py-spy on PATH.
func standIn(t *testing.T, script string) scheduler.Env {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{pySpy: "#!/bin/sh\n" + script})
	return scheduler.Env{"PATH=" + dir + ":" + os.Getenv("PATH")}
}

func TestStacksHaveOnlyFunctionsAndBaseNames(t *testing.T) {
	env := standIn(t, `case "$*" in
		"dump --nonblocking --json --pid 3") echo "Permission Denied" >&2; exit 1;;
		"dump --nonblocking --json --pid "*) echo '[{"frames": []}, {"frames": [{"name": "get", "filename": "/home/a/queue.py", "line": 7, "locals": ["secret"]}]}]';;
		esac`)
	stacks, reason := Stacks(env, []int{1, 3, 2}, time.Hour)
	if len(stacks) != 1 || stacks[0].Threads != 2 || !slices.Equal(stacks[0].Frames, []string{"get (queue.py:7)"}) || !strings.Contains(reason, "Permission Denied") {
		t.Errorf("got %+v and %q", stacks, reason)
	}
}

func TestAPySpyThatFailsGivesAReason(t *testing.T) {
	for script, timeout := range map[string]time.Duration{"sleep 1000": 50 * time.Millisecond, "echo nonsense": time.Hour} {
		if stacks, reason := Stacks(standIn(t, script), []int{1, 2}, timeout); len(stacks) > 0 || !strings.Contains(reason, pySpy) {
			t.Errorf("%s gave %+v and %q", script, stacks, reason)
		}
	}
}

func TestAFewPythonsAreChosenAndOnlyWithPySpy(t *testing.T) {
	root := t.TempDir()
	var members []procfs.Member
	for i, pid := range strings.Fields("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16") {
		name, program := "train.py", "/opt/bin/python3.12"
		if i == 0 {
			name, program = "job.sh", "/opt/python/bin/bash"
		}
		rig.WriteFiles(t, root, map[string]string{"proc/" + pid + "/stat": pid + " (" + name + ") S" + strings.Repeat(" 1", 49)})
		stat, err := procfs.FS(root).Stat(i + 1)
		rig.Must(t, err)
		members = append(members, procfs.Member{PID: i + 1, Stat: stat})
		rig.Must(t, os.Symlink(program, filepath.Join(root, "proc", pid, "exe")))
	}
	if got := Pythons(procfs.FS(root), standIn(t, ""), members); !slices.Equal(got, []int{2, 4, 6, 8, 10, 12, 14, 16}) {
		t.Errorf("chose %v", got)
	}
	if got := Pythons(procfs.FS(root), scheduler.Env{"PATH=" + root}, members); got != nil {
		t.Errorf("with no py-spy, chose %v", got)
	}
}
