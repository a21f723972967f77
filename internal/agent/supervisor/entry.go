//go:build amd64 || arm64

package supervisor

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// The assembly files define the runtime's entry symbol a second time. Of two
// definitions, the linker keeps a larger one that is marked DUPOK, so "go build"
// needs no flags. Where that does not apply, as with an external linker, Current
// returns nil and package wrap runs the command in the ordinary way.

// initialStack is what the kernel laid out: argc, the arguments, nil, the environment, nil.
var initialStack unsafe.Pointer //nolint:gochecknoglobals // the entry point sets it

// startRuntime starts Go's runtime, as if the program had just begun. It first clears
// the counters of a build with -cover, which rejects those set before their package's init.
func startRuntime()

var _ = enter // linters do not read assembly

// enter is called by the entry point.
//
//go:norace
//go:nocheckptr
func enter() {
	words, argc := (*[1 << 30]*byte)(unsafe.Add(initialStack, 8)), *(*int)(initialStack)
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
