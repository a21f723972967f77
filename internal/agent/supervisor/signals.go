//go:build amd64 || arm64

package supervisor

import (
	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/timeout"
)

// The supervisor has no signal handlers. It blocks every signal and takes it from
// the kernel's queue, so the command inherits the dispositions that the caller set.

type sigset uint64

const (
	sigsetSize = 8
	sigIgnore  = 1 // SIG_IGN

	allSignals = ^sigset(0)
	// interrupts end "jobmon run" while there is no command yet.
	interrupts sigset = 1<<(unix.SIGHUP-1) | 1<<(unix.SIGINT-1) | 1<<(unix.SIGQUIT-1) | 1<<(unix.SIGTERM-1)
	jobControl sigset = 1<<(unix.SIGTSTP-1) | 1<<(unix.SIGTTIN-1) | 1<<(unix.SIGTTOU-1)

	firstRealTime = 32 // from here on the kernel queues each signal, and below it merges repeats
	codeSigqueue  = -1 // SI_QUEUE
)

type sigaction struct {
	handler uintptr
	_       [3]uintptr
}

// signalBatch is the signals that were pending at one time.
type signalBatch struct {
	infos [128]unix.Siginfo
	count int
}

// take takes each ordinary signal once, so that no flood can crowd out a TERM,
// and then the real-time signals that fit. The rest stay queued.
//
//go:norace
func (b *signalBatch) take() {
	b.count = 0
	for wanted := allSignals; b.count < len(b.infos); {
		info := &b.infos[b.count]
		number := takeSignal(wanted, info)
		if number < 0 {
			return
		}
		if number < firstRealTime {
			wanted &^= bit(number)
		}
		if number != int(unix.SIGCHLD) || info.Code <= 0 { // else the kernel sent it, about a child of ours
			b.count++
		}
	}
}

// forward gives the command each signal that it has not had already.
//
//go:norace
func (s *supervisor) forward(batch *signalBatch) {
	if batch.count > 0 {
		sleep(timeout.SameSignal)
	}
	for i := range batch.count {
		info := &batch.infos[i]
		number := int(info.Signo)
		switch sentToAll := s.askWitness(number) && s.isAlongside(); {
		case sentToAll && number < firstRealTime:
			takeSignal(bit(number), nil) // a repeat that the witness has merged with the first
		case sentToAll:
		case info.Code == codeSigqueue: // it carries a value
			sys(unix.SYS_RT_SIGQUEUEINFO, uintptr(s.command), uintptr(number), addr(info))
		default:
			sys(unix.SYS_KILL, uintptr(s.command), uintptr(number))
		}
		if number == int(unix.SIGTERM) && s.helper != 0 {
			sendByte(s.channel, Terminated)
		} else if number == int(unix.SIGTERM) {
			send(shared.Hold, &shared.OnTerm[0], len(text(&shared.OnTerm[0])))
		}
	}
}

// isAlongside reports whether a signal that reaches the witness reaches the
// command too. A terminal signals a process group, and PBS a session.
//
//go:norace
func (s *supervisor) isAlongside() bool {
	command := uintptr(s.command)
	return sys(unix.SYS_GETPGID, command) == sys(unix.SYS_GETPGID, 0) ||
		shared.SignalsSession && !shared.Terminal && sys(unix.SYS_GETSID, command) == sys(unix.SYS_GETSID, 0)
}

// dropEarlySignals drops the likes of a USR1 that came while measuring started.
// The command would get it before it had had time to set a handler.
//
//go:norace
func (s *supervisor) dropEarlySignals() { dropSignals(allSignals &^ (interrupts | s.callerMask)) }

//go:norace
func dropSignals(set sigset) {
	for takeSignal(set, nil) > 0 {
		continue
	}
}

// takeSignal returns the lowest pending signal in set, or a negative number.
//
//go:norace
func takeSignal(set sigset, info *unix.Siginfo) int {
	var noWait unix.Timespec
	return sys(unix.SYS_RT_SIGTIMEDWAIT, addr(&set), addr(info), addr(&noWait), sigsetSize)
}

//go:norace
func bit(number int) sigset { return 1 << uint(number-1) }

//go:norace
func setMask(mask sigset) (old sigset) {
	sys(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, addr(&mask), addr(&old), sigsetSize)
	return old
}

//go:norace
func setAction(number unix.Signal, action sigaction) (old sigaction) {
	sys(unix.SYS_RT_SIGACTION, uintptr(number), addr(&action), addr(&old), sigsetSize)
	return old
}
