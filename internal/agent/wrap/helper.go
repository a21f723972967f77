package wrap

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/jobmon/jobmon/internal/agent/supervisor"
)

// Main runs the program and exits. In a supervisor's second helper it calls
// resume, and in any other process start.
func Main(start, resume func() int) {
	shared := supervisor.Current()
	if shared == nil {
		os.Exit(start())
	}
	shared.Began, os.Stderr = true, os.NewFile(uintptr(shared.Stderr), "/dev/stderr")
	if shared.Resuming {
		// A late signal must not change the exit status.
		signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
		start = resume
	}
	if shared.ExitStatus = start(); shared.Next == supervisor.Undecided {
		shared.Next = supervisor.Exit
	}
	os.Exit(0)
}

// IsSupervised reports whether this process is a supervisor's helper.
func IsSupervised() bool { return supervisor.Current() != nil }

// Processes returns the command's parent, and its children that are not the command's.
func Processes() (parent int, helpers []int) {
	shared := supervisor.Current()
	if shared == nil {
		return os.Getpid(), nil
	}
	if helpers = []int{os.Getpid()}; shared.Witness > 0 {
		helpers = append(helpers, shared.Witness)
	}
	return shared.PID, helpers
}

// Job is what the first helper leaves with the supervisor.
type Job struct {
	Path string
	// Argv is the end of this program's own arguments.
	Argv []string
	// SignalsSession is true if the scheduler signals every process of a session.
	SignalsSession bool
	// Hold, if not nil, is kept open while the command runs. On TERM it is sent OnTerm as a line of JSON.
	Hold   syscall.Conn
	OnTerm any
	// State is for [Resume].
	State any
}

// HandOver has the supervisor run the command once this process has exited.
// An error means that Hold or State was lost, and the command runs all the same.
func HandOver(job Job) error {
	shared := supervisor.Current()
	copy(shared.Path[:len(shared.Path)-1], job.Path)
	shared.Command, shared.SignalsSession = len(os.Args)-len(job.Argv), job.SignalsSession
	shared.Terminal, _ = terminal()
	shared.Next = supervisor.RunCommand

	onTerm, _ := json.Marshal(job.OnTerm) // it is one of our own requests
	copy(shared.OnTerm[:], append(onTerm, '\n'))
	state, err := json.Marshal(job.State)
	if err != nil || len(state) > len(shared.State) {
		return errors.Join(err, errors.New("the job's description is too large"))
	}
	if shared.StateLen = copy(shared.State[:], state); job.Hold == nil {
		return nil
	}
	hold, err := job.Hold.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := hold.Control(func(fd uintptr) {
		err = syscall.Sendmsg(shared.Channel, []byte{0}, syscall.UnixRights(int(fd)), nil, 0)
	})
	return errors.Join(controlErr, err)
}

// Resume fills in the State of [HandOver], and returns its Hold. Either may be missing.
func Resume(state any) (hold *os.File) {
	shared := supervisor.Current()
	if json.Unmarshal(shared.State[:shared.StateLen], state) != nil || shared.Hold < 0 {
		return nil
	}
	return os.NewFile(uintptr(shared.Hold), "hold")
}

// Await waits in the second helper until the command has ended.
func Await(onTerm func()) Outcome {
	shared := supervisor.Current()
	channel, message := os.NewFile(uintptr(shared.Channel), "channel"), make([]byte, 1)
	for {
		if _, err := channel.Read(message); err != nil || message[0] == supervisor.Ended {
			break
		}
		onTerm()
	}
	if shared.ExecError != 0 {
		return NotRun(os.Args[shared.Command], shared.ExecError)
	}
	return exited(shared.WaitStatus, shared.PeakRSS)
}

// PassOnInterrupt makes the supervisor end by SIGINT if Ctrl-C killed the command.
// A shell stops a loop or a script only then, and still reports 130.
func PassOnInterrupt() {
	shared := supervisor.Current()
	if _, foreground := terminal(); foreground && shared.WaitStatus.Signal() == syscall.SIGINT {
		shared.Next = supervisor.ExitByInterrupt
	}
}

// HideArgument overwrites a part of this process's arguments, and has its supervisor do the same before the command starts.
func HideArgument(secret []byte) {
	copy(secret, bytes.Repeat([]byte{'x'}, len(secret)))
	if shared := supervisor.Current(); shared != nil {
		if free := slices.IndexFunc(shared.Secrets[:], func(s []byte) bool { return s == nil }); free >= 0 {
			shared.Secrets[free] = secret
		}
	}
}
