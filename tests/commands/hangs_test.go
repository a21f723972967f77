package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/tests/rig"
)

// hang is a file whose lease keeps whoever opens it waiting in the kernel, as a
// dead mount does. The kernel breaks a lease after 45 s.
type hang struct {
	*testing.T
	fd int
}

// hang takes the file's place with a copy, since a file that is open cannot be leased.
func (b *bench) hang(pattern string) hang {
	path := filepath.Join(b.dir, pattern)
	if found, _ := filepath.Glob(path); found != nil {
		path = found[0]
	}
	text := rig.Text(path)
	b.write(map[string]string{"copy": text[:strings.LastIndex(text, "\n")+1]})
	fd, err := unix.Open(b.dir+"/copy", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	rig.Must(b.T, err)
	b.Cleanup(func() { _ = unix.Close(fd) })
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
		rig.Unavailable(b.T, "files in "+b.dir+" cannot be leased: "+err.Error())
	}
	rig.Must(b.T, os.Rename(b.dir+"/copy", path))
	return hang{b.T, fd}
}

func (h hang) awaitBlockedOpen() {
	rig.Eventually(h.T, "someone to hang", func() bool {
		lease, _ := unix.FcntlInt(uintptr(h.fd), unix.F_GETLEASE, 0)
		return lease != unix.F_WRLCK
	})
}

// clear fails if the kernel has ended the hang already, as the test then shows nothing.
func (h hang) clear() {
	_, err := unix.FcntlInt(uintptr(h.fd), unix.F_SETLEASE, unix.F_UNLCK)
	rig.Must(h.T, err)
}

// In each case the job gets on while the fault still holds. They only wait, and so
// run all at once. That the wait is under 10 s is held in internal/agent/client.
func TestAHangHoldsUpNoJob(t *testing.T) {
	t.Parallel()
	var cases sync.WaitGroup
	defer cases.Wait()
	for name, test := range map[string]func(*bench){
		"writes that never return":              writesNeverReturn,
		"writes that return late":               writesReturnLate,
		"a logger that is stopped, under run":   stoppedUnderRun,
		"a logger that is stopped, at stop":     stoppedAtStop,
		"a node that dies":                      nodeDies,
		"a slow start on one node":              func(b *bench) { slowStart(b.inSlurmJob("n1"), 1) },
		"a slow start on two":                   func(b *bench) { slowStart(b.onTwoNodes(), 2) },
		"a start that never comes":              noStart,
		"a prologue whose directory is hanging": hangingPrologue,
	} {
		cases.Go(func() { t.Run(name, func(t *testing.T) { test(newBenchAlone(t)) }) })
	}
}

func writesNeverReturn(b *bench) {
	j := holdJob(b, "--summary-every 0.2")
	j.uses(2, 9000)
	j.awaitFile("out/*.log", `"cgroup_mem_bytes":9000`)
	h := j.hang("out/*.log")
	h.awaitBlockedOpen()
	j.finish().wantMessages("gave up waiting")
	j.wantNothingLeft()
	h.clear()
	m := j.shown("out")
	want(b.T, "what is kept", fmt.Sprint(m.CPUCoreSeconds, m.MemPeakBytesMaxNode, len(m.NodesPartial)), "2 9000 1")
}

func writesReturnLate(b *bench) {
	j := holdJob(b.inSlurmJob("n1"), "--summary-every 0.2")
	h := j.hang("out/*.log")
	h.awaitBlockedOpen()
	// A mark returns once the logger has read the cgroup, and takes a sample unless the last is under 0.1 s old.
	j.uses(2, 9000)
	j.run(`sleep 0.15; jobmon mark peak`).wantMessages()
	j.uses(3, 2000)
	h.clear()
	j.finish().wantMessages()
	m := j.shown("out")
	want(b.T, "what is kept", fmt.Sprint(m.CPUCoreSeconds, m.LinesDropped, m.NodesPartial), "3 0 []")
	want(b.T, "a sample from the hang is logged", strings.Contains(j.log(), `"cgroup_mem_bytes":9000`), true)
}

// whileStopped has a job of its own scope, so that no other test waits for its logger.
func (b *bench) whileStopped(test func()) {
	pid := b.logger()
	rig.Must(b.T, syscall.Kill(pid, syscall.SIGSTOP))
	defer b.wantNothingLeft()
	defer func() { rig.Must(b.T, syscall.Kill(pid, syscall.SIGCONT)) }()
	test()
}

func stoppedUnderRun(b *bench) {
	j := holdJob(b.inSlurmJob("n1"), "")
	j.whileStopped(func() { j.finish().wantMessages("gave up waiting for the logger after 9.5s") })
	rig.ReadJob(b.T, b.dir+"/out").Whole(b.T, "failed with exit status 7")
}

func stoppedAtStop(b *bench) {
	s := b.inSlurmJob("n1").start(`set -e; jobmon start; echo yes >running; ` + untilDone + `; jobmon stop; echo on`)
	b.awaitFile("running", "yes")
	b.whileStopped(func() {
		b.done()
		s.wait().wantStatus(0).wantStdout("on\n").wantMessages("gave up waiting for the logger after 9.5s")
	})
}

func nodeDies(b *bench) {
	j := holdJob(b.onTwoNodes(), "")
	j.uses(2, 9000)
	j.awaitFile("out/*_n2.log", `"cgroup_mem_bytes":9000`)
	rig.Must(b.T, syscall.Kill(b.loggerOn("n2"), syscall.SIGKILL))
	j.finish().wantWarning("jobsum can summarise what").wantWarning("n2")
	m := j.shown("out")
	want(b.T, "what is kept", fmt.Sprint(m.CPUCoreSeconds, m.NodesPartial), "4 [n2]")
}

func slowStart(b *bench, nodes int) {
	h := b.hang("psutil_" + b.jobID() + ".manifest.json")
	s := b.start(`exec $ON_N1 jobmon run --quiet -- sh -c 'echo yes >running; until [ -e go ]; do sleep 0.05; done; exit 7'`)
	b.awaitFile("running", "yes")
	h.clear()
	b.awaitFile("*.log", "job_log")
	b.write(map[string]string{"go": ""})
	s.wait().wantStatus(7).wantMessages("there is no log after 9s; does " + b.dir + " respond?")
	want(b.T, "nodes", b.job().Whole(b.T, "failed with exit status 7").NumNodesReporting, nodes)
}

func noStart(b *bench) {
	h := b.inSlurmJob("n1").hang("psutil_" + b.jobID() + ".manifest.json")
	b.run(`jobmon run -- echo ran`).wantStatus(0).wantStdout("ran\n").wantMessages("there is no log", "jobmon: ")
	b.wantNothingLeft()
	h.clear()
}

func hangingPrologue(b *bench) {
	h := b.inSlurmJob("n1").hang("psutil_" + b.jobID() + ".manifest.json")
	b.run(`SLURM_JOB_UID=$(id -u) SLURM_JOB_GID=$(id -g) jobmon prolog --dir $PWD`).wantStatus(0).wantMessages()
	h.awaitBlockedOpen()
	b.run(`SLURM_JOB_EXIT_CODE2=3:0 jobmon epilog`).wantStatus(0).wantMessages("nothing was measured")
	b.wantNothingLeft()
	h.clear()
}
