// Package wrap runs the user's command as if jobmon were not there. The work is
// done by package supervisor, and this package is its side in Go's runtime.
package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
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
}

func exited(status syscall.WaitStatus, peakRSS uint64) Outcome {
	if status.Signaled() {
		return Outcome{Status: 128 + int(status.Signal()), PeakRSS: peakRSS}
	}
	return Outcome{Status: status.ExitStatus(), PeakRSS: peakRSS}
}

// NotRun is the outcome of a command that could not be found or started.
func NotRun(name string, err error) Outcome {
	status := 126
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		status = 127
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	} else if status == 127 {
		err = errors.New("command not found")
	}
	return Outcome{Status: status, Err: fmt.Errorf("%s: %w", name, err)}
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

// RunDirectly runs the command as a child of this process, in a build that has
// no supervisor. It passes on the signals that jobs use, and no more.
func RunDirectly(path string, argv []string, onTerm func()) Outcome {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	cmd := exec.Cmd{Path: path, Args: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if err := cmd.Start(); err != nil {
		return NotRun(argv[0], err)
	}
	go func() {
		for received := range signals {
			if _, foreground := terminal(); !foreground || received != syscall.SIGINT && received != syscall.SIGQUIT {
				_ = cmd.Process.Signal(received) // it may have ended
			}
			if received == syscall.SIGTERM {
				onTerm()
			}
		}
	}()
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return Outcome{Status: 125, Err: err}
	}
	return exited(cmd.ProcessState.Sys().(syscall.WaitStatus), uint64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10)
}

// terminal reports whether this process has a controlling terminal, and is in its foreground.
func terminal() (exists, foreground bool) {
	tty, err := syscall.Open("/dev/tty", syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer syscall.Close(tty)
	group, _ := unix.IoctlGetInt(tty, unix.TIOCGPGRP) // 0 is no group
	return true, group == syscall.Getpgrp()
}
