//go:build amd64 || arm64

package supervisor

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

type supervisor struct {
	args, env []*byte // a nil follows args, and ends env

	// What the caller left, and the command inherits.
	callerMask    sigset
	callerSIGCHLD sigaction

	command, helper int // process ids; 0 if there is none
	signals         int // a signalfd
	channel         int // the other end of shared.Channel
	witness         int // a socket
}

// run never returns.
//
//go:norace
func (s *supervisor) run() {
	s.callerMask = setMask(allSignals)
	// While SIGCHLD is ignored the kernel reaps children, and their CPU time is not counted as the job's.
	s.callerSIGCHLD = setAction(unix.SIGCHLD, sigaction{handler: sigIgnore})
	if !s.setUp() {
		s.runUnmeasured()
	}
	s.startWitness()
	setMask(allSignals&^(interrupts|jobControl) | s.callerMask)
	s.runHelper()
	setMask(allSignals)
	for n := range shared.Secrets {
		for i := range shared.Secrets[n] {
			shared.Secrets[n][i] = 'x'
		}
	}
	if shared.Next == Undecided {
		s.runUnmeasured()
	}
	if shared.Next == RunCommand {
		shared.Next, shared.Resuming, shared.Hold = Undecided, true, receiveDescriptor(s.channel)
		s.startCommand()
		closeAllBut(syscall.Stderr, s.signals, s.channel, s.witness, shared.Channel, shared.Hold)
		s.awaitCommand()
		s.finish()
	}
	if shared.Next == ExitByInterrupt {
		setAction(unix.SIGINT, sigaction{})
		sys(unix.SYS_KILL, uintptr(shared.PID), uintptr(unix.SIGINT))
		setMask(allSignals &^ (1 << (unix.SIGINT - 1)))
	}
	exit(shared.ExitStatus)
}

//go:norace
//go:nocheckptr
func (s *supervisor) setUp() bool {
	// Ours must not take the place of a closed 0, 1 or 2. The command finds those closed again.
	for fd := range uintptr(3) {
		if sys(unix.SYS_FCNTL, fd, unix.F_GETFD) < 0 {
			open(cString("/dev/null\x00"), unix.O_RDWR)
		}
	}
	memory := sys(unix.SYS_MMAP, 0, unsafe.Sizeof(*shared), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS, ^uintptr(0))
	if memory < 0 {
		return false
	}
	shared = (*Shared)(unsafe.Add(nil, memory))
	shared.PID, shared.Hold = sys(unix.SYS_GETPID), -1
	s.channel, shared.Channel = socketPair()
	all := allSignals
	s.signals = sys(unix.SYS_SIGNALFD4, ^uintptr(0), addr(&all), sigsetSize, unix.SFD_CLOEXEC)
	// The command's orphans then stay in this tree, and their CPU time ends up in its counters.
	sys(unix.SYS_PRCTL, unix.PR_SET_CHILD_SUBREAPER, 1)
	return s.channel >= 0 && s.signals >= 0
}

// awaitCommand passes signals on and reaps children until the command has ended.
//
//go:norace
func (s *supervisor) awaitCommand() {
	if shared.Terminal { // whose stop signals reach the command too, and must stop this process with it
		setMask(allSignals&^jobControl | s.callerMask)
	}
	var batch signalBatch
	waits := [2]unix.PollFd{{Fd: int32(s.signals), Events: unix.POLLIN}, {Fd: int32(shared.Hold), Events: unix.POLLIN}}
	for batch.take(); !s.reap(); batch.take() {
		s.forward(&batch)
		if sys(unix.SYS_PPOLL, addr(&waits), uintptr(len(waits))); waits[1].Revents != 0 {
			// The logger has died or has something to say, which takes a helper.
			s.helper, waits[1] = s.startHelper(), unix.PollFd{Fd: -1}
		}
	}
}

// reap reaps the children that have exited, orphans included, and reports whether the command is one.
//
//go:norace
func (s *supervisor) reap() (ended bool) {
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		switch pid := sys(unix.SYS_WAIT4, ^uintptr(0), addr(&status), unix.WNOHANG, addr(&usage)); {
		case pid <= 0:
			return ended
		case pid == s.command:
			shared.WaitStatus, shared.PeakRSS, ended = status, uint64(usage.Maxrss)<<10, true
		case pid == s.helper:
			s.helper = 0
		case pid == shared.Witness:
			shared.Witness = 0
		}
	}
}

// finish has a helper tell the logger and the user how the command ended.
//
//go:norace
func (s *supervisor) finish() {
	setAction(unix.SIGCHLD, sigaction{handler: sigIgnore})
	s.stopWitness()
	sendByte(s.channel, Ended)
	if awaitExit(s.helper); shared.Next == Undecided {
		sendByte(s.channel, Ended) // a helper that crashed may have taken the first
		s.runHelper()
	}
	if shared.Next == Undecided {
		warn("jobmon: cannot record how the command ended; check ulimit -v, -u and -n\n")
		if shared.ExitStatus = int(shared.WaitStatus >> 8); shared.WaitStatus&0x7f != 0 {
			shared.ExitStatus = 128 + int(shared.WaitStatus&0x7f)
		}
	}
}
