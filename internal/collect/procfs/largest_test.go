package procfs

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/tests/rig"
)

// layProcess writes a process's files. Sizes are in MiB.
func layProcess(t *testing.T, root string, pid, parent, flags int, state string, anon, shared, file int, maps string) {
	resident := anon + shared + file
	rig.WriteFiles(t, fmt.Sprint(root, "/proc/", pid), map[string]string{
		"stat":   fmt.Sprintf("%d (p) %s %d 1 1 0 -1 %d 0 0 0 0 0 0 0 0 20 0 9 0 %d 0 %d 0\n", pid, state, parent, flags, pid, resident<<20/os.Getpagesize()),
		"status": fmt.Sprintf("VmRSS: %d kB\nRssFile: %d kB\nRssShmem: %d kB\n", resident<<10, file<<10, shared<<10),
		"maps":   maps,
	})
}

func TestPagesThatMayCountTwice(t *testing.T) {
	root := t.TempDir()
	layProcess(t, root, 1, 0, 0, "S", 200, 0, 0, "")
	layProcess(t, root, 2, 1, flagForkNoExec, "R", 230, 0, 0, "") // 30 are its own
	layProcess(t, root, 3, 1, 0, "R", 100, 50, 0, "")             // another program, which shares a segment with the next
	layProcess(t, root, 4, 1, 0, "D", 100, 50, 0, "")
	scanner := NewScanner(FS(root))
	defer scanner.Close()
	u := scanner.Scan([]int{1, 2, 3, 4}, ScanOptions{Full: true, Memory: true})
	if got := fmt.Sprint(u.WorkingBytes>>20, u.RecountedBytes>>20, u.Runnable, u.Blocked); got != "730 250 2 1" {
		t.Errorf("working and recounted MiB, runnable and blocked: %s", got)
	}
}

func TestTheLargestProcessIsExamined(t *testing.T) {
	root := t.TempDir()
	layProcess(t, root, 1, 0, 0, "S", 40, 0, 5, "")
	layProcess(t, root, 2, 1, 0, "S", 10, 0, 900, "1-2 r-xp 0 8:1 5 /opt/libjvm.so.d/libc.so.6\n3-4 r-xp 0 8:1 6 /opt/jre/lib/server/libjvm.so\n")
	scanner := NewScanner(FS(root))
	defer scanner.Close()
	u := scanner.Scan([]int{1, 2}, ScanOptions{Full: true})
	if runtime := scanner.TakePrograms()[0].Runtime; u.MappedBytes != 900<<20 || runtime != "java" {
		t.Errorf("it has mapped %d bytes, and the runtime %q", u.MappedBytes, runtime)
	}
}

func TestAffinityIsThatOfTheProcessesAtWork(t *testing.T) {
	var all, one unix.CPUSet
	rig.Must(t, unix.SchedGetaffinity(0, &all))
	for cpu := 0; one.Count() == 0; cpu++ {
		if all.IsSet(cpu) {
			one.Set(cpu)
		}
	}
	resting, working := startEchoer(t, "sh"), exec.Command("sh", "-c", "while :; do :; done")
	rig.Must(t, working.Start())
	defer func() { _, _ = working.Process.Kill(), working.Wait() }()
	rig.Must(t, unix.SchedSetaffinity(working.Process.Pid, &one))
	scanner, pids := NewScanner(""), []int{min(resting.pid, working.Process.Pid), max(resting.pid, working.Process.Pid)}
	defer scanner.Close()
	rig.Eventually(t, "one CPU", func() bool {
		scanner.Scan(pids, ScanOptions{Full: true, Baseline: true})
		programs := scanner.TakePrograms()
		return len(programs) == 1 && programs[0].AffinityCPUs() == 1
	})
}
