package wrap

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// settle is how long a sender that signals a job's processes one by one, as
// PBS does, is given to reach the others.
const settle = 50 * time.Millisecond

// catchSignals catches all that can be passed on.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 64)
	for number := syscall.Signal(1); number <= 64; number++ {
		switch number {
		case syscall.SIGKILL, syscall.SIGSTOP, 32, 33: // cannot be caught, or are the C library's
		case syscall.SIGCHLD, syscall.SIGPIPE, syscall.SIGURG, syscall.SIGPROF: // are about this process, or are Go's own
		case syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU:
			// At a terminal these reach the command too, and must stop this process with it.
			if !hasTerminal() {
				signal.Notify(signals, number)
			}
		default:
			// What nohup had ignored stays ignored, and so is ignored by the command too.
			if !signal.Ignored(number) {
				signal.Notify(signals, number)
			}
		}
	}
	return signals
}

// passOn gives the command a signal, unless it has had it already.
func (w *Wrapper) passOn(received syscall.Signal, command *os.Process) {
	time.Sleep(settle)
	if !w.witness.saw(received) || !w.isAlongside(command.Pid) {
		_ = command.Signal(received) // it may have ended
	}
}

// isAlongside reports whether what reaches the witness reaches pid too. A
// terminal signals a process group, and PBS a session.
func (w *Wrapper) isAlongside(pid int) bool {
	same := func(of func(int) (int, error)) bool {
		theirs, _ := of(pid)
		ours, _ := of(0)
		return theirs == ours
	}
	return same(unix.Getpgid) || w.signalsSession && same(unix.Getsid) && !hasTerminal()
}

func foregroundGroup() (group int, hasTerminal bool) {
	tty, err := syscall.Open("/dev/tty", syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return 0, false
	}
	defer syscall.Close(tty)
	group, _ = unix.IoctlGetInt(tty, unix.TIOCGPGRP) // 0 is no group
	return group, true
}

func hasTerminal() bool {
	_, has := foregroundGroup()
	return has
}

func isInForeground() bool {
	group, has := foregroundGroup()
	return has && group == syscall.Getpgrp()
}

// PassOnInterrupt ends this process by SIGINT if Ctrl-C killed the command.
// A shell stops a loop or a script only then, and still reports 130.
func (o Outcome) PassOnInterrupt() {
	if o.interrupted {
		signal.Reset(syscall.SIGINT)
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT) // else the status says the same
		time.Sleep(time.Second)
	}
}
