//go:build amd64 || arm64

package supervisor

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/timeout"
)

// runHelper runs a helper to its end. It tries again if the runtime did not
// start, as a signal or a passing lack of threads can prevent that.
//
//go:norace
func (s *supervisor) runHelper() {
	slot := takeSlot()
	shared.Began = false
	for try := time.Duration(0); try < 3 && !shared.Began; try++ {
		sleep(try * 100 * time.Millisecond)
		awaitExit(s.startHelper())
	}
	closeFD(slot)
}

// startHelper returns the helper's process id, or 0.
//
//go:norace
func (s *supervisor) startHelper() int {
	if pid := forkChild(0); pid != 0 {
		return max(pid, 0)
	}
	shared.Stderr = sys(unix.SYS_FCNTL, uintptr(syscall.Stderr), unix.F_DUPFD_CLOEXEC, 3)
	null := open(cString("/dev/null\x00"), unix.O_RDWR)
	if shared.Stderr < 0 || sys(unix.SYS_DUP3, uintptr(null), uintptr(syscall.Stderr)) < 0 {
		exit(statusOwnError) // it is out of descriptors
	}
	s.prepareForRuntime()
	setAction(unix.SIGCHLD, sigaction{})
	setMask(0) // a logger would inherit it
	startRuntime()
	return 0
}

const (
	tasksPerSlot = 128
	maxSlots     = 64
)

// takeSlot limits how many helpers a user has at once where ulimit -u is low.
// Each has several threads, and all of a node's ranks start together. A slot is
// the name of an abstract socket. It returns a descriptor to close, or -1.
//
//go:norace
func takeSlot() int {
	var limit unix.Rlimit
	if sys(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_NPROC, 0, addr(&limit)) < 0 || limit.Cur >= tasksPerSlot*maxSlots {
		return -1
	}
	var address struct {
		family uint16
		name   [32]byte
	}
	address.family = unix.AF_UNIX
	const prefix = "\x00jobmon/helper/"
	length := 0
	for ; length < len(prefix); length++ {
		address.name[length] = prefix[length]
	}
	for uid := uint(sys(unix.SYS_GETUID)); uid > 0; uid, length = uid/26, length+1 {
		address.name[length] = 'a' + byte(uid%26)
	}
	const pause = 20 * time.Millisecond
	fd := sys(unix.SYS_SOCKET, unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC)
	for range timeout.HelperSlot / pause {
		for slot := range max(limit.Cur/tasksPerSlot, 1) {
			address.name[length] = '0' + byte(slot)
			if sys(unix.SYS_BIND, uintptr(fd), addr(&address), uintptr(2+length+1)) != -int(unix.EADDRINUSE) {
				return fd
			}
		}
		sleep(pause)
	}
	return fd
}
