// Package daemon starts the process that a logger or a relay runs in, detached
// from its caller, and handles that process's signals, privileges and warnings.
package daemon

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// listenerFD is where a spawned process finds the socket that was claimed for it.
const listenerFD = 3

// Address returns where the logger or the relay for p listens.
func Address(p *config.Plan, kind string) control.Address {
	return control.For(p.Job.Scope(), kind, p.Job.Identity.JobID, strconv.Itoa(p.Job.Lineage.Attempt), p.Host, p.Dir, p.LogName)
}

// Spawn starts a process for p that serves listener, and returns its PID. The
// caller claims the address, so that of many ranks only one starts anything,
// and connections can queue before the process is up.
//
// The process has left the caller's group by the time that Spawn returns, and
// shares none of its descriptors. A prologue that ends kills its group, and a
// scheduler or a pipeline waits for whoever holds its output.
func Spawn(p *config.Plan, listener *os.File, env scheduler.Env) (pid int, err error) {
	defer listener.Close()
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	text, err := json.Marshal(p)
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(self, "node", "--plan", "-")
	cmd.Dir, cmd.ExtraFiles = "/", []*os.File{listener}
	cmd.Env = append(env.Without("GOMAXPROCS="), "GOMAXPROCS=1")
	// A scheduler that goes by sessions must find this process, to warn it and to end it.
	inSession := p.Traits().SignalsSession && p.Role != config.Site
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !inSession, Setpgid: inSession}
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 0, err
	}
	defer input.Close()
	_, err = bytes.NewReader(text).WriteTo(input)
	return cmd.Process.Pid, err
}

// inheritedListener takes over the claimed socket, and closes every other
// descriptor that came down from the job script or the scheduler.
func inheritedListener() (*os.File, error) {
	entries, _ := os.ReadDir("/proc/self/fd") // without /proc they stay open
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > listenerFD && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = syscall.Close(fd)
		}
	}
	if listens, err := syscall.GetsockoptInt(listenerFD, syscall.SOL_SOCKET, syscall.SO_ACCEPTCONN); listens == 0 {
		return nil, cmp.Or[error](err, syscall.ENOTSOCK)
	}
	syscall.CloseOnExec(listenerFD)
	return os.NewFile(listenerFD, "listener"), nil
}
