package cpukind

import (
	"slices"
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// Code is a function's symbol, and the base name of its file. The function may be unknown.
type Code struct{ File, Function string }

// A Call is code and its caller, which may be unknown.
type Call struct {
	Code
	Caller Code
	// InMPIJob is true if the job has an MPI library loaded.
	InMPIJob bool
}

// Kind classifies the call. The time of the kernel or a system library goes to a caller that is waiting,
// because MPI over TCP, for example, spins through epoll_wait.
func (c Call) Kind() Kind {
	kind, isSettled := c.fileKind()
	return refine(kind, isSettled, c.Function)
}

// fileKind is the part of the answer that all of a file's functions share. isSettled is true if no function can change it.
func (c Call) fileKind() (kind Kind, isSettled bool) {
	if c.InMPIJob && isLibrary(c.File, "event") { // Open MPI polls its sockets through libevent
		return MPI, true
	}
	kind = OfFile(c.File)
	if (kind == Kernel || kind == SystemLibrary) && c.Caller.File != "" {
		if caller := (Call{Code: c.Caller, InMPIJob: c.InMPIJob}).Kind(); caller.IsWaiting() {
			return caller, true
		}
	}
	return kind, kind.IsWaiting() || kind == Kernel
}

func refine(kind Kind, isSettled bool, function string) Kind {
	if isSettled || function == "" {
		return kind
	}
	// A library that is linked statically has only its symbols to be known by.
	for _, rule := range functionRules {
		if slices.ContainsFunc(rule.prefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) }) {
			return rule.kind
		}
	}
	return kind
}

// OfFile returns the kind of a file's code, where its functions say nothing else.
func OfFile(name string) Kind {
	switch name {
	case schema.FileKernel:
		return Kernel
	case schema.FileUnknown, "":
		return Unknown
	case schema.FileVDSO:
		return SystemLibrary
	}
	if !strings.Contains(name, ".so") {
		if slices.Contains(interpreters, strings.TrimRight(strings.TrimSuffix(name, "t"), "0123456789.")) {
			return Interpreter
		}
		return Application
	}
	for _, rule := range libraryRules {
		if slices.ContainsFunc(rule.libraries, func(stem string) bool { return isLibrary(name, stem) }) ||
			slices.ContainsFunc(rule.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return rule.kind
		}
	}
	return Application
}

// IsMPILibrary reports whether a file is an implementation of MPI, rather than one of its transports.
func IsMPILibrary(name string) bool {
	return slices.ContainsFunc(mpiLibraries, func(stem string) bool { return isLibrary(name, stem) })
}

// PollsSockets reports whether a file is a transport of MPI's that does little but make system calls.
func PollsSockets(name string) bool {
	return name == "mca_btl_tcp.so" || isLibrary(name, "event") || isLibrary(name, "tcp-fi") || isLibrary(name, "sockets-fi")
}

// isLibrary reports whether name is lib<stem>, with any version, variant or hash after it.
// A letter may not follow, so that libm is not libmine; nor a digit a short stem, so that libc is not PyTorch's libc10.
func isLibrary(name, stem string) bool {
	rest, isLib := strings.CutPrefix(name, "lib")
	rest, matches := strings.CutPrefix(rest, stem)
	if len(stem) > 2 {
		rest = strings.TrimLeft(rest, "0123456789")
	}
	return isLib && matches && rest != "" && strings.IndexByte(".-_", rest[0]) >= 0
}

// interpreters are programs, without a version.
//
//nolint:gochecknoglobals // a constant table
var interpreters = []string{"python", "pypy", "R", "perl", "ruby", "node", "lua", "tclsh", "bash", "dash", "zsh", "gawk", "mawk"}

//nolint:gochecknoglobals // a constant table
var mpiLibraries = []string{"mpi", "mpich", "mpifort", "mpichfort", "mpicxx", "mpichcxx", "mpiwrapper"}

//nolint:gochecknoglobals // a constant table
var libraryRules = []struct {
	kind      Kind
	libraries []string // as isLibrary takes them
	prefixes  []string // of the whole name
}{
	{MPI, mpiLibraries, nil},
	{MPI, []string{
		"open-pal", "open-rte", "mca_common", "pmix", "pmi", "ucp", "uct", "ucs", "ucm", "ucc", "hcoll", "sharp_coll", "fabric", "psm",
		"ibverbs", "rdmacm", "mlx", "efa", "cxi", "xpmem", "ugni",
		"mlx-fi", "shm-fi", "tcp-fi", "rxm-fi", "verbs-fi", "sockets-fi", "psm3-fi", "psmx2-fi", // Intel MPI's providers
	}, []string{"mca_"}},
	{ThreadWait, []string{"gomp", "omp", "iomp", "nvomp", "craymp"}, nil},
	{GPUWait, []string{"cudart", "nccl", "rccl", "hsa-runtime", "amdhip", "ze_intel_gpu"}, []string{"libcuda.so"}},
	{Math, []string{
		"m", "mvec", "imf", "svml", "amdlibm", "blas", "cblas", "lapack", "lapacke", "scalapack", "mkl", "blis", "flame", "flexiblas",
		"sci", "armpl", "nvpl", "gsl", "gslcblas", "arpack", "dnnl", "Rblas", "Rlapack",
	}, []string{"libopenblas", "libscipy_openblas", "libfftw", "_multiarray_umath.", "_umath_linalg.", "_pocketfft", "pypocketfft."}},
	{Interpreter, []string{"python", "pypy", "R", "julia", "jvm", "perl", "ruby", "node", "lua", "tcl", "octinterp"}, nil},
	{SystemLibrary, []string{
		"c", "pthread", "dl", "rt", "stdc++", "c++", "c++abi", "gcc_s", "gfortran", "ifcore", "intlc", "jemalloc", "tcmalloc", "tbbmalloc",
	}, []string{"ld-"}},
}

// functionRules are tried in order. Symbols are matched as the file spells them, so C++ names are mangled.
//
//nolint:gochecknoglobals // a constant table
var functionRules = []struct {
	kind     Kind
	prefixes []string
}{
	{MPI, []string{
		"MPI_", "PMPI_", "MPIR_", "MPII_", "MPIC_", "MPID_", "MPIDI_", "MPIDIG_", "MPIDU_", "MPIU_", "MPL_", "ompi_",
		"opal_progress", "opal_timer_", "opal_convertor_", "opal_libevent", "mca_btl_", "mca_pml_", "mca_coll_", "mca_osc_",
		"ucp_", "uct_", "ucs_", "ofi_", "psm2_", "psm3_",
	}},
	{ThreadWait, []string{
		"gomp_", "GOMP_", "__kmp_", "__kmpc_", "_ZN11kmp_flag_", "_ZN15kmp_flag_native", "pthread_spin_lock", "sched_yield", "__sched_yield",
		"blas_thread_server", "exec_blas_async_wait", // OpenBLAS's idle workers, and the thread that waits for them
	}},
	{Math, []string{"dgemm_", "sgemm_", "zgemm_", "cgemm_", "dgemv_", "sgemv_", "cblas_", "mkl_", "bli_", "fftw_", "fftwf_"}},
	{Interpreter, []string{"_Py", "PyObject_", "PyEval_"}},
}
