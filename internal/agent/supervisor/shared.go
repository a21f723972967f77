// Package supervisor is the parent of the command that "jobmon run" wraps.
//
// Go's runtime replaces the signal handlers, opens closed descriptors, starts
// threads and reserves a gigabyte of address space, all before main. A command
// that it starts can tell. So this package runs ahead of the runtime,
// and under "jobmon run" the first process never starts the runtime:
//
//	supervisor ─┬─ helper     before the command: parses the flags, attaches to a logger, exits
//	            ├─ witness    see witness.go
//	            ├─ COMMAND
//	            └─ helper     after it: reports the status, prints the result, exits
//
// A helper is a fork that goes on into the runtime and main, where package wrap
// gives it the supervisor's state. If no helper can start, the command runs
// unmeasured. Every other jobmon command starts the runtime at once.
//
// Code here must not allocate, panic or call a package that might, and each
// function is go:norace. A test checks the compiled code for that.
package supervisor

import "syscall"

// Shared is the memory that a supervisor shares with its helpers.
type Shared struct {
	// The supervisor sets these before it starts a helper.
	Resuming     bool // the command has started, and this is the second helper
	PID, Witness int
	Stderr       int // descriptor 2 is /dev/null in a helper, to hide the runtime's crashes
	Channel      int // a socket that carries Hold to the supervisor, and Terminated and Ended back
	Hold         int // the connection to the logger, or -1

	// It sets these before it sends Ended.
	WaitStatus syscall.WaitStatus
	PeakRSS    uint64        // in bytes
	ExecError  syscall.Errno // if the command could not be run

	// A helper sets these.
	Began      bool // it has reached main
	Next       Next
	ExitStatus int
	// Secrets are parts of the arguments, which lie at the same addresses in the supervisor. It overwrites them.
	Secrets [32][]byte

	// The first helper sets these too, for RunCommand.
	Command        int // its index among the arguments
	Path           [syscall.PathMax]byte
	Terminal       bool     // the process has a controlling terminal
	SignalsSession bool     // the scheduler signals a whole session
	OnTerm         [64]byte // written to Hold on TERM, up to the first zero
	StateLen       int
	State          [4 << 20]byte // for the second helper; pages that are not written cost nothing
}

// Next is what a helper asks of the supervisor when it exits.
type Next int

// A helper that crashes leaves Undecided.
const (
	Undecided Next = iota
	RunCommand
	Exit
	ExitByInterrupt
)

// The bytes that the supervisor sends to the second helper.
const (
	Terminated byte = iota + 1 // the supervisor has had a TERM
	Ended                      // the command has ended
)

var shared *Shared //nolint:gochecknoglobals // nothing else passes from the entry point to main

// Current returns the supervisor's memory, or nil if this process is not a helper.
//
//go:norace
func Current() *Shared { return shared }
