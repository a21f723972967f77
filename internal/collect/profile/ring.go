package profile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

const (
	// stackBytes are copied with each sample. They reach the return address of a call into the C library.
	stackBytes = 192
	// ringSamples is the fewest samples that a ring holds.
	ringSamples = 64
	// On x86-64, the instruction that makes a system call leaves its return address in CX.
	hasSyscallRegister, syscallRegister = runtime.GOARCH == "amd64", 1 << 2
)

// ringBytes is the size of a ring's mapping: a control page, and the data.
func ringBytes() int { return os.Getpagesize() + max(16<<10, os.Getpagesize()) }

// maxRings keeps the rings within half of the user's allowance of locked memory. perf record takes all of
// that allowance, and what we hold is then counted against its RLIMIT_MEMLOCK, so the rings fit that too.
func maxRings() int {
	var buffer kernelfile.Buffer
	text, _ := buffer.ReadPath("/proc/sys/kernel/perf_event_mlock_kb") // without it, one ring is tried
	word, _ := kernelfile.Field(text)
	perCPU, _ := kernelfile.Uint(word)
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit) // likewise
	allowed := min(perCPU<<10*uint64(runtime.NumCPU())/2, limit.Cur)
	return int(max(1, min(allowed/uint64(ringBytes()), maxThreads)))
}

// openEvent opens a timer that samples a thread in user mode, once for each period of its CPU time.
// Children do not inherit it, since that would slow every fork.
func openEvent(tid int, period time.Duration) (fd int, err error) {
	attr := unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_CPU_CLOCK, Size: unix.PERF_ATTR_SIZE_VER3,
		Sample: uint64(period), Sample_type: unix.PERF_SAMPLE_IP | unix.PERF_SAMPLE_STACK_USER, Sample_stack_user: stackBytes,
		Bits: unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
	}
	if hasSyscallRegister {
		attr.Sample_type, attr.Sample_regs_user = attr.Sample_type|unix.PERF_SAMPLE_REGS_USER, syscallRegister
	}
	return unix.PerfEventOpen(&attr, tid, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
}

// Check returns nil if the kernel lets this user sample their own threads, or else why not.
func Check() error {
	// Asking for a thread that cannot exist is free. Opening a real event would wait for every CPU.
	_, err := openEvent(math.MaxInt32, basePeriod)
	if errors.Is(err, unix.ESRCH) {
		return nil
	}
	level, _ := os.ReadFile("/proc/sys/kernel/perf_event_paranoid") // a kernel without perf events has none
	return refusal(err, strings.TrimSpace(string(level)))
}

func refusal(err error, level string) error {
	switch n, known := kernelfile.Uint([]byte(level)); {
	case level == "":
		return kernelfile.Fixable("the kernel has no perf events", "use a kernel built with CONFIG_PERF_EVENTS")
	case known && n > 2:
		return kernelfile.Fixable("the kernel forbids profiling, because kernel.perf_event_paranoid is "+level,
			"ask the administrator for sysctl kernel.perf_event_paranoid=2, which lets users profile only their own processes")
	}
	return kernelfile.Fixable(fmt.Sprintf("perf_event_open failed (%v), though kernel.perf_event_paranoid is %s", err, level),
		"allow perf_event_open in the container's seccomp profile or in the security policy")
}

// A ring is the memory in which the kernel leaves one thread's samples. Sampling stops when it is closed.
type ring struct {
	memory []byte
	period time.Duration
}

func openRing(tid int, period time.Duration) (*ring, error) {
	fd, err := openEvent(tid, period)
	if err != nil {
		return nil, os.NewSyscallError("perf_event_open", err)
	}
	defer func() { _ = unix.Close(fd) }() // the mapping keeps the event alive
	memory, err := unix.Mmap(fd, 0, ringBytes(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	return &ring{memory, period}, nil
}

func (r *ring) close() {
	if r != nil {
		_ = unix.Munmap(r.memory) // it is a whole mapping of our own
	}
}

// A rawSample is one record of a ring.
type rawSample struct {
	address uint64
	// afterSyscall is true if the thread was just returning from a system call.
	afterSyscall bool
	stack        []byte
}

// drain calls visit for each new sample, whose stack is valid only during the call.
func (r *ring) drain(visit func(rawSample)) {
	control, data := (*unix.PerfEventMmapPage)(unsafe.Pointer(&r.memory[0])), r.memory[os.Getpagesize():]
	head, size := atomic.LoadUint64(&control.Data_head), uint64(len(data))
	for tail := control.Data_tail; tail < head; {
		record := data[tail%size:]
		kind, length := binary.NativeEndian.Uint32(record), int(binary.NativeEndian.Uint16(record[6:]))
		if length == 0 {
			break
		}
		if length > len(record) { // it wraps round the end
			record = append(record[:len(record):len(record)], data[:length-len(record)]...)
		}
		if kind == unix.PERF_RECORD_SAMPLE {
			visit(parseSample(record[8:length]))
		}
		tail += uint64(length)
	}
	atomic.StoreUint64(&control.Data_tail, head)
}

func parseSample(record []byte) (s rawSample) {
	next := func() (word uint64) {
		if len(record) >= 8 {
			word, record = binary.NativeEndian.Uint64(record), record[8:]
		}
		return word
	}
	s.address = next()
	if hasSyscallRegister && next() != unix.PERF_SAMPLE_REGS_ABI_NONE {
		s.afterSyscall = next() == s.address
	}
	if size := next(); size > 0 && size <= uint64(len(record)) {
		s.stack, record = record[:size], record[size:]
		s.stack = s.stack[:min(next(), size)] // the stack may end sooner
	}
	return s
}
