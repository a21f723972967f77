//go:build amd64 || arm64

package supervisor

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// The exit statuses of a shell, or of env, for a command that it could not run.
const (
	statusOwnError  = 125
	statusCannotRun = 126
	statusNotFound  = 127
)

// startCommand returns once the command has been executed, or has failed to be.
//
//go:norace
func (s *supervisor) startCommand() {
	s.dropEarlySignals()
	setAction(unix.SIGCHLD, sigaction{})
	if s.command = forkChild(unix.CLONE_VFORK); s.command > 0 {
		return
	}
	if s.command < 0 {
		warn("jobmon: not measuring: cannot start another process; check ulimit -u\n")
		s.stepAside()
	} else {
		s.askWitness(0) // what it has had so far did not reach this process
	}
	shared.ExecError = s.exec(&shared.Path[0], shared.Command)
	exit(statusOf(shared.ExecError))
}

// exec runs the arguments from first on, with the caller's signal state. It returns only if that fails.
//
//go:norace
func (s *supervisor) exec(path *byte, first int) syscall.Errno {
	setAction(unix.SIGCHLD, s.callerSIGCHLD)
	setMask(s.callerMask)
	err := syscall.Errno(-sys(unix.SYS_EXECVE, addr(path), addr(&s.args[first]), addr(&s.env[0])))
	if err == unix.ENOEXEC && isText(path) {
		s.args[first-1], s.args[first] = cString("sh\x00"), path
		sys(unix.SYS_EXECVE, addr(cString("/bin/sh\x00")), addr(&s.args[first-1]), addr(&s.env[0]))
	}
	return err
}

//go:norace
func statusOf(err syscall.Errno) int {
	if err == unix.ENOENT {
		return statusNotFound
	}
	return statusCannotRun
}

// isText tells a script with no "#!" line from a program for another machine.
//
//go:norace
func isText(path *byte) bool {
	var head [80]byte
	n := sys(unix.SYS_READ, uintptr(open(path, unix.O_RDONLY)), addr(&head), uintptr(len(head)))
	for i := range n {
		if head[i] == 0 {
			return false
		}
	}
	return n >= 0
}

// runUnmeasured replaces this process with the command, when no helper could
// parse the flags. It never returns.
//
//go:norace
func (s *supervisor) runUnmeasured() {
	warn("jobmon: not measuring: jobmon could not start; check ulimit -v, -u and -n\n")
	first := s.findCommand()
	switch {
	case first >= len(s.args):
		warn("jobmon: cannot tell the command from the flags: put -- before it\n")
		exit(statusOwnError)
	case s.isStrict(first):
		warn("jobmon: not running the command, because of --strict\n")
		exit(1)
	}
	s.stepAside()
	for _, c := range []byte(text(s.args[first])) {
		if c == '/' {
			exit(statusOf(s.exec(s.args[first], first)))
		}
	}
	s.args[first-1] = cString("env\x00") // to search PATH
	exit(statusOf(s.exec(cString("/usr/bin/env\x00"), first-1)))
}

// findCommand returns the index of the command among the arguments, or one past the last.
//
//go:norace
func (s *supervisor) findCommand() int {
	if len(s.args) > 2 && *s.args[2] != '-' {
		return 2
	}
	i := 2
	for i < len(s.args) && text(s.args[i]) != "--" {
		i++
	}
	return i + 1
}

//go:norace
func (s *supervisor) isStrict(command int) (strict bool) {
	const variable, flag = "JOBMON_STRICT=", "--strict="
	for _, word := range s.env {
		if hasPrefix(text(word), variable) {
			strict = isOn(text(word)[len(variable):])
		}
	}
	for i := 2; i < command; i++ {
		if word := text(s.args[i]); hasPrefix(word, flag) {
			strict = isOn(word[len(flag):])
		} else if word == "--strict" {
			next := text(s.args[i+1])
			strict = hasPrefix(next, "-") || isOn(next)
		}
	}
	return strict
}

// isOn reports whether value begins as 1, true, yes or on does, in either case.
//
//go:norace
func isOn(value string) bool {
	const lower = 'a' - 'A'
	return value == "1" || len(value) > 0 && (value[0]|lower == 't' || value[0]|lower == 'y') || len(value) == 2 && value[1]|lower == 'n'
}

// stepAside undoes what would outlast an exec.
//
//go:norace
func (s *supervisor) stepAside() {
	s.stopWitness()
	sys(unix.SYS_PRCTL, unix.PR_SET_CHILD_SUBREAPER, 0)
	s.dropEarlySignals()
}
