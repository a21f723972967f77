//go:build amd64 || arm64

package supervisor

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// The first Go function that the runtime calls is runtime.check, a self-test of the
// compiler. By then it has a stack, and has changed nothing that a command could see.
// It is called from assembly through a generated wrapper, which any other definition
// replaces. The assembly files here give one, so "go build" needs no flags.

// argv is what the kernel laid out after argc: the arguments, nil, the environment, nil.
var argv unsafe.Pointer //nolint:gochecknoglobals // the assembly sets it

// startRuntime returns from runtime.check, however deep the stack is. It first clears
// the counters of a build with -cover, which rejects those set before their package's init.
func startRuntime()

var _ = enter // linters do not read assembly

// enter runs in the place of runtime.check.
//
//go:norace
//go:nocheckptr
func enter() {
	words, argc := (*[1 << 30]*byte)(argv), *(*int)(unsafe.Add(argv, -8))
	end := argc + 1
	for words[end] != nil {
		end++
	}
	s := supervisor{args: words[:argc], env: words[argc+1 : end+1]}
	if argc > 1 && text(s.args[1]) == "run" {
		s.run()
	}
	if argc > 1 && *s.args[1] != '-' { // else it may still be "run", and its command must find everything unchanged
		s.prepareForRuntime()
	}
	startRuntime()
}

// prepareForRuntime lifts a soft limit on address space, of which the runtime
// reserves over 1 GiB, and hides the job's GOMEMLIMIT, which ends it if malformed.
//
//go:norace
func (s *supervisor) prepareForRuntime() {
	var limit unix.Rlimit
	if sys(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_AS, 0, addr(&limit)) == 0 && limit.Cur < limit.Max {
		limit.Cur = limit.Max
		sys(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_AS, addr(&limit))
	}
	for i, variable := range s.env {
		if hasPrefix(text(variable), "GOMEMLIMIT=") {
			s.env[i] = cString("GOMEMLIMIT=off\x00")
		}
	}
}
