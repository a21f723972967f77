//go:build amd64 || arm64

package supervisor

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/procfs"
)

// A signal may have been sent to the supervisor alone, or to its whole process
// group, session or cgroup, and so to the command too. The signal does not say
// which. So a witness runs beside the command with every signal blocked, and
// whatever is pending for it was sent to all. Without it, every signal is passed on.

//go:norace
//go:nocheckptr
func (s *supervisor) startWitness() {
	ours, its := socketPair()
	if pid := forkChild(0); pid != 0 {
		closeFD(its)
		s.witness, shared.Witness = ours, max(pid, 0)
		return
	}
	closeAllBut(its)
	// With jobmon's name or arguments, "pkill jobmon" would seem to have signalled everyone.
	sys(unix.SYS_PRCTL, unix.PR_SET_NAME, addr(cString(procfs.WitnessName+"\x00")))
	for _, arg := range s.args {
		clear(unsafe.Slice(arg, len(text(arg))))
	}
	title := unsafe.Slice(s.args[0], addr(s.args[len(s.args)-1])-addr(s.args[0])) // the arguments lie end to end
	for i := range min(len(title), len(procfs.WitnessName)) {
		title[i] = procfs.WitnessName[i]
	}
	for number := byte(0); sys(unix.SYS_READ, uintptr(its), addr(&number), 1) == 1; sendByte(its, number) {
		if number == 0 {
			dropSignals(allSignals)
		} else if takeSignal(bit(int(number)), nil) < 0 {
			number = 0
		}
	}
	exit(0)
}

// askWitness reports whether the witness has had a signal since it was last
// asked about it. Asked about 0, it forgets them all.
//
//go:norace
func (s *supervisor) askWitness(number int) bool {
	var answer byte
	for sys(unix.SYS_RECVFROM, uintptr(s.witness), addr(&answer), 1, unix.MSG_DONTWAIT) > 0 {
		answer = 0 // it came too late for an earlier question
	}
	sendByte(s.witness, byte(number))
	wait, limit := unix.PollFd{Fd: int32(s.witness), Events: unix.POLLIN}, timespec(timeout.Witness)
	if shared.Witness > 0 && sys(unix.SYS_PPOLL, addr(&wait), 1, addr(&limit)) > 0 {
		sys(unix.SYS_READ, uintptr(s.witness), addr(&answer), 1)
	}
	return int(answer) == number
}

//go:norace
func (s *supervisor) stopWitness() {
	if shared != nil && shared.Witness > 0 {
		sys(unix.SYS_KILL, uintptr(shared.Witness), uintptr(unix.SIGKILL))
		awaitExit(shared.Witness)
		shared.Witness = 0
	}
}
