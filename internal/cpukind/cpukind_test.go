package cpukind

import (
	"encoding/json"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestCodeIsKnownByItsFileOrItsSymbol(t *testing.T) {
	for code, want := range map[Code]Kind{
		{"lmp", "_ZN9LAMMPS_NS9PairLJCut7computeEii"}: Application,
		{"solver", "opal_opacity_"}:                   Application,
		{"libc10.so", ""}:                             Application,
		{"libsharp.so.0", ""}:                         Application, // spherical harmonics
		{"libmine.so", ""}:                            Application,
		{"libcuda_kernels.so", ""}:                    Application,
		{"libevent_core-2.1.so.7", ""}:                Application,
		{"python_driver", ""}:                         Application,
		{schema.FileJIT, ""}:                          Application,

		{"libmpi.so.40.30.4", ""}:            MPI,
		{"libmpi_gnu_91.so.12", ""}:          MPI,
		{"libmpich.so.12.2.2", ""}:           MPI,
		{"libopen-pal.so.40", ""}:            MPI,
		{"mca_btl_vader.so", ""}:             MPI,
		{"libuct_ib.so.0", ""}:               MPI,
		{"libsharp_coll.so.5", ""}:           MPI,
		{"libpsm2.so.2", ""}:                 MPI,
		{"libmlx5.so.1", ""}:                 MPI,
		{"solver", "MPIDI_POSIX_progress"}:   MPI,
		{"libgomp-a34b3233.so.1", ""}:        ThreadWait,
		{"libiomp5.so", ""}:                  ThreadWait,
		{"solver", "gomp_barrier_wait_end"}:  ThreadWait,
		{"libc.so.6", "pthread_spin_lock"}:   ThreadWait,
		{"libc.so.6", "sched_yield"}:         ThreadWait,
		{"libcuda.so.550.54.15", ""}:         GPUWait,
		{"libhsa-runtime64.so.1", ""}:        GPUWait,
		{"libopenblasp-r0.3.21.so", ""}:      Math,
		{"libmkl_avx512.so.2", ""}:           Math,
		{"libm-2.28.so", "exp"}:              Math,
		{"solver", "dgemm_kernel_HASWELL"}:   Math,
		{"python3.11", ""}:                   Interpreter,
		{"python3.13t", ""}:                  Interpreter,
		{"libpython3.12.so.1.0", ""}:         Interpreter,
		{"libR.so", ""}:                      Interpreter,
		{"gdb", "_PyEval_EvalFrameDefault"}:  Interpreter,
		{"libc.so.6", "malloc"}:              SystemLibrary,
		{"ld-linux-x86-64.so.2", ""}:         SystemLibrary,
		{schema.FileKernel, "MPI_Something"}: Kernel,
		{schema.FileUnknown, ""}:             Unknown,

		{"libscipy_openblas64_-ff651d7f.so", "blas_thread_server"}: ThreadWait,
	} {
		if got := (Call{Code: code}).Kind(); got != want {
			t.Errorf("%v is %s, want %s", code, got.Key(), want.Key())
		}
	}
}

func TestSplitGivesSystemCallsToAWaitingCaller(t *testing.T) {
	got := Split(&schema.ProfileWindow{MPILibrary: "libmpi.so.40", Files: []schema.ProfileFile{
		{Name: "solver", CPUSec: 10, Functions: []string{"step", "MPIR_Wait"}, FunctionSec: []float64{5, 4}},
		{Name: schema.FileKernel, Caller: "libevent_core-2.1.so.7", CPUSec: 16},
		{Name: schema.FileKernel, Caller: "solver", CPUSec: 32},
		{Name: "libc.so.6", Caller: "libopenblas.so.0", CallerFunction: "blas_thread_server", CPUSec: 64},
		{Name: "libc.so.6", Caller: "libopen-pal.so.40", CPUSec: 2, Functions: []string{"sched_yield"}, FunctionSec: []float64{2}},
		{Name: schema.FileUnknown, CPUSec: 128},
	}})
	if want := (Seconds{Application: 6, MPI: 22, Kernel: 32, ThreadWait: 64, Unknown: 128}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got.Waiting() != 86 || got.Work() != 166 {
		t.Errorf("%v s of waiting and %v s of work, want 86 and 166", got.Waiting(), got.Work())
	}
}

func TestADamagedWindowAddsUpToItsFiles(t *testing.T) {
	got := Split(&schema.ProfileWindow{Files: []schema.ProfileFile{
		{Name: "a", CPUSec: 3, Functions: []string{"f", "MPI_Wait", "g", "h"}, FunctionSec: []float64{-1, 9, 9}},
		{Name: "b", CPUSec: -5},
	}})
	if want := (Seconds{MPI: 3}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachKindHasItsOwnKeyInTheSummary(t *testing.T) {
	var shares schema.ProfileKinds
	for kind := range Count {
		*kind.In(&shares) = float64(kind + 1)
	}
	text, _ := json.Marshal(shares)
	var keys map[string]float64
	if err := json.Unmarshal(text, &keys); err != nil || len(keys) != int(Count) {
		t.Fatalf("%s: %v", text, err)
	}
	for kind := range Count {
		if keys[kind.Key()] != float64(kind+1) {
			t.Errorf("%s is not under its key in %s", kind.Label(), text)
		}
	}
}
