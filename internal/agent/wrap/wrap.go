// Package wrap owns running the user's command as if jobmon were not there:
// with its input, output, descriptors, environment, signals and exit status.
package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Outcome is how a command ended.
type Outcome struct {
	// Status is as a shell gives it: 126 or 127 if the command could not be
	// run, and 128+N after signal N.
	Status int
	// PeakRSS is that of the largest of its processes, in bytes.
	PeakRSS uint64
	// Err says why the command could not be run.
	Err error
	// interrupted is true if Ctrl-C killed it.
	interrupted bool
}

// Wrapper runs one command.
type Wrapper struct {
	witness        *witness
	signalsSession bool
}

// New makes this process the one that the command's orphans are given to, so
// that they stay in its tree and their CPU time ends up in its counters.
// signalsSession is true under a scheduler that signals a whole session.
func New(signalsSession bool) *Wrapper {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, only orphans that were seen count
	return &Wrapper{witness: newWitness(), signalsSession: signalsSession}
}

// Helpers lists the children of this process that are not the command's.
func (w *Wrapper) Helpers() []int { return w.witness.pids() }

// Run runs argv to its end. onTerm is called when this process is sent TERM.
func (w *Wrapper) Run(argv []string, onTerm func()) Outcome {
	defer w.witness.dismiss()
	signals := catchSignals() // and they stay caught, so that a late one cannot change the status
	w.witness.forget()
	command, err := start(argv)
	if err != nil {
		status := 126
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
			status = 127
		}
		return Outcome{Status: status, Err: fmt.Errorf("%s: %w", argv[0], explain(err))}
	}
	ended := make(chan Outcome, 1)
	go func() { ended <- reapUntil(command.Pid) }()
	for {
		select {
		case outcome := <-ended:
			outcome.interrupted = outcome.interrupted && isInForeground()
			return outcome
		case received := <-signals:
			w.passOn(received.(syscall.Signal), command)
			if received == syscall.SIGTERM {
				onTerm()
			}
		}
	}
}

// start finds and starts a command as a shell would.
func start(argv []string) (*os.Process, error) {
	path, err := Find(argv[0])
	if err != nil {
		return nil, err
	}
	attributes := &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}}
	command, err := os.StartProcess(path, argv, attributes)
	if errors.Is(err, syscall.ENOEXEC) && isText(path) {
		return os.StartProcess("/bin/sh", append([]string{"sh", path}, argv[1:]...), attributes)
	}
	return command, err
}

// Find returns the program that a shell would run for name.
func Find(name string) (string, error) {
	if strings.Contains(name, "/") {
		_, err := os.Stat(name)
		return name, err
	}
	dirs, set := os.LookupEnv("PATH")
	if !set {
		dirs = "/usr/local/bin:/usr/bin:/bin"
	}
	err := exec.ErrNotFound
	for dir := range strings.SplitSeq(dirs, ":") {
		path := cmp.Or(dir, ".") + "/" + name
		if info, statErr := os.Stat(path); statErr != nil || info.IsDir() {
			continue
		}
		if err = syscall.Access(path, unix.X_OK); err == nil {
			return path, nil
		}
	}
	return "", err
}

// isText tells a script with no "#!" line from a program for another machine.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 80)
	n, _ := file.Read(head) // an empty script is a script
	return !strings.Contains(string(head[:n]), "\x00")
}

func explain(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return errors.New("command not found")
}

// reapUntil reaps every child, orphans included, until the command has ended.
func reapUntil(command int) Outcome {
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, 0, &usage)
		switch {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return Outcome{Status: 125, Err: fmt.Errorf("lost sight of the command: %w", err)}
		case pid != command:
		case status.Signaled():
			return Outcome{
				Status: 128 + int(status.Signal()), PeakRSS: uint64(usage.Maxrss) << 10,
				interrupted: status.Signal() == syscall.SIGINT,
			}
		default:
			return Outcome{Status: status.ExitStatus(), PeakRSS: uint64(usage.Maxrss) << 10}
		}
	}
}
