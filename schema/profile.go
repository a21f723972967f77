package schema

// SourceProfile is the source that samples where the job's threads are.
const SourceProfile = "profile"

// The names in a profile of code that is in no file.
const (
	FileKernel  = "[kernel]"
	FileUnknown = "[unknown]" // CPU time that was not sampled
	FileJIT     = "[jit]"     // code that was made while the program ran
	FileVDSO    = "[vdso]"    // the kernel's library for reading clocks
)

// ProfileWindow says where the job's CPU time went on one node. A window ends every 5 to 10 samples, before a job_mark, and at the end.
// One in which the job used no CPU time is left out.
type ProfileWindow struct {
	// "job_profile".
	Event string `json:"event"`
	// When the window ended, in Unix seconds.
	T float64 `json:"t"`
	// The window's length.
	DtSec float64 `json:"dt_sec"`
	// How often a thread's address was sampled.
	Samples uint64 `json:"samples"`
	// The MPI library that a process has loaded. Where the kernel forbids sampling, one event gives this and no files.
	MPILibrary string `json:"mpi_library,omitempty"`
	// For each MPI process that was sampled, the share of its main thread's CPU time that was in MPI, in rising order.
	RankMPIPct []float64 `json:"rank_mpi_pct,omitempty"`
	// The job's CPU time by file, largest first.
	Files []ProfileFile `json:"files,omitempty"`
}

// ProfileFile is the CPU time in one program or library.
type ProfileFile struct {
	// The file's base name; or "[kernel]", "[vdso]", "[jit]" for generated code, or "[unknown]" for time that was not sampled.
	Name string `json:"name"`
	// The file that called it. Only for the kernel and system libraries, where the caller was communicating or waiting.
	Caller string `json:"caller,omitempty"`
	// The function that called it, where the caller's file does not tell that.
	CallerFunction string `json:"caller_function,omitempty"`
	// CPU time, in functions that are listed or not.
	CPUSec float64 `json:"cpu_sec"`
	// The symbols of its busiest functions, as the file spells them.
	Functions []string `json:"functions,omitempty"`
	// The CPU time in each of those.
	FunctionSec []float64 `json:"function_sec,omitempty"`
}

// ProfileKinds divides CPU time by the kind of code, in percent. The kinds add up to 100.
type ProfileKinds struct {
	// The job's own programs, and libraries of no other kind.
	Application float64 `json:"application"`
	// MPI and its transports, waiting or copying, with the system calls that they make.
	MPI float64 `json:"mpi"`
	// Threads that spin in an OpenMP runtime, an idle thread pool or a spin lock.
	ThreadWait float64 `json:"thread_wait"`
	// The GPU's driver and runtime, where a CPU spins until the GPU is done.
	GPUWait float64 `json:"gpu_wait"`
	// BLAS, LAPACK, FFT and array libraries, and libm.
	Math float64 `json:"math"`
	// The interpreters of Python, R and other languages.
	Interpreter float64 `json:"interpreter"`
	// The C and C++ libraries, the loader and memory allocators.
	SystemLibrary float64 `json:"system_library"`
	// System calls and page faults.
	Kernel float64 `json:"kernel"`
	// Time that was not sampled, such as that of short-lived processes.
	Unknown float64 `json:"unknown"`
}

// ProfileShares is where the CPU time of a job, a node or a phase went.
type ProfileShares struct {
	// The share of cpu_sec in each kind of code.
	Kinds ProfileKinds `json:"kinds"`
	// The samples behind the shares.
	Samples uint64 `json:"samples"`
	// The CPU time that the profile covers.
	CPUSec float64 `json:"cpu_sec"`
	// The MPI share of the sampled rank that had the least, averaged over the windows that sampled a rank.
	RankMPIPctMin *float64 `json:"rank_mpi_pct_min,omitempty"`
	// The same for the rank that had the most.
	RankMPIPctMax *float64 `json:"rank_mpi_pct_max,omitempty"`
}

// Profile is where the CPU time went, by kind and by function.
type Profile struct {
	ProfileShares
	// The busiest functions, largest first.
	Functions []ProfileFunction `json:"functions"`
}

// ProfileFunction is the CPU time in one function, without the functions that it calls.
type ProfileFunction struct {
	// The function. jobsum demangles C++ and Rust names; jobmon writes the symbol. Code that is stripped, or too little to list, has its file's name.
	Name string `json:"name"`
	// The base name of its program or library.
	File string `json:"file"`
	// The key in kinds that it counts toward.
	Kind string `json:"kind"`
	// Its share of the profile's CPU time.
	CPUPct float64 `json:"cpu_pct"`
}
