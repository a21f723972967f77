// Package cpukind divides profiled CPU time by the kind of code that it was spent in, such as MPI or a math library.
// A log records only files and functions, so it gains from every later change to the rules here.
package cpukind

import (
	"iter"

	"github.com/jobmon/jobmon/schema"
)

// SampledThreads is the most of a node's threads that are sampled at once.
const SampledThreads = 16

// A Kind is a kind of code.
type Kind uint8

// The kinds, in the order in which views show them.
const (
	Application Kind = iota
	Math
	Interpreter
	SystemLibrary
	Kernel
	MPI
	ThreadWait
	GPUWait
	Unknown
	// Count is the number of kinds.
	Count
)

//nolint:gochecknoglobals // a constant table
var names = [Count]struct{ key, label string }{
	Application:   {"application", "application"},
	Math:          {"math", "math libraries"},
	Interpreter:   {"interpreter", "interpreter"},
	SystemLibrary: {"system_library", "system libraries"},
	Kernel:        {"kernel", "kernel"},
	MPI:           {"mpi", "MPI"},
	ThreadWait:    {"thread_wait", "waiting for threads"},
	GPUWait:       {"gpu_wait", "waiting for the GPU"},
	Unknown:       {"unknown", "not sampled"},
}

// Key returns the kind's name in JSON.
func (k Kind) Key() string { return names[k].key }

// Label returns the kind's name for people.
func (k Kind) Label() string { return names[k].label }

// IsWaiting reports whether a CPU that runs such code is busy without doing the job's work.
func (k Kind) IsWaiting() bool { return k == MPI || k == ThreadWait || k == GPUWait }

// In returns the kind's field of shares.
func (k Kind) In(shares *schema.ProfileKinds) *float64 {
	return [Count]*float64{
		Application: &shares.Application, Math: &shares.Math, Interpreter: &shares.Interpreter, SystemLibrary: &shares.SystemLibrary,
		Kernel: &shares.Kernel, MPI: &shares.MPI, ThreadWait: &shares.ThreadWait, GPUWait: &shares.GPUWait, Unknown: &shares.Unknown,
	}[k]
}

// Seconds is the CPU time of each kind.
type Seconds [Count]float64

// Total returns the time of all kinds.
func (s Seconds) Total() (total float64) {
	for _, seconds := range s {
		total += seconds
	}
	return total
}

// Waiting returns the time in MPI, and in waiting for threads or a GPU.
func (s Seconds) Waiting() float64 { return s[MPI] + s[ThreadWait] + s[GPUWait] }

// IsNearlyAllWaiting is true where the threads may do nothing but spin.
func (s Seconds) IsNearlyAllWaiting() bool { return s.Waiting() >= 0.9*s.Total() }

// Work returns the time that was not seen to be waiting.
func (s Seconds) Work() float64 { return s.Total() - s.Waiting() }

// Add adds more to each kind.
func (s *Seconds) Add(more Seconds) {
	for kind := range s {
		s[kind] += more[kind]
	}
}

// Split returns a window's CPU time by kind.
func Split(w *schema.ProfileWindow) (s Seconds) {
	for part := range Parts(w) {
		s[part.Kind] += part.CPUSec
	}
	return s
}

// FromShares turns a summary's percentages back into CPU time.
func FromShares(p *schema.ProfileShares) (s Seconds) {
	for kind := range Count {
		s[kind] = *kind.In(&p.Kinds) * p.CPUSec / 100
	}
	return s
}

// A Part is the CPU time of one function, or of the rest of a file if Function is empty.
type Part struct {
	Code
	Kind   Kind
	CPUSec float64
}

// Parts yields all of a window's CPU time. A file's functions get no more than the file has, even in a damaged log.
func Parts(w *schema.ProfileWindow) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		for i := range w.Files {
			file := &w.Files[i]
			call := Call{File: file.Name, Caller: Code{file.Caller, file.CallerFunction}, InMPIJob: w.MPILibrary != ""}
			rest := file.CPUSec
			kind, isSettled := call.fileKind()
			for j := range min(len(file.Functions), len(file.FunctionSec)) {
				call.Function = file.Functions[j]
				seconds := min(file.FunctionSec[j], rest)
				if seconds <= 0 {
					continue
				}
				if rest -= seconds; !yield(Part{call.Code, refine(kind, isSettled, call.Function), seconds}) {
					return
				}
			}
			const roundingSec = 1e-6
			if call.Function = ""; rest > roundingSec && !yield(Part{call.Code, kind, rest}) {
				return
			}
		}
	}
}
