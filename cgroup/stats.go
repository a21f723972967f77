package cgroup

// Value is a reading. OK is false if it could not be read.
type Value struct {
	N  uint64
	OK bool
}

func valueOf(n uint64, ok bool) Value { return Value{N: n, OK: ok} }

func (v Value) times(factor uint64) Value { return Value{N: v.N * factor, OK: v.OK} }

// minus returns v-other, or zero if that is negative, as it can be because the two are not read at the same instant.
func (v Value) minus(other Value) Value { return Value{N: v.N - min(v.N, other.N), OK: v.OK} }

// Stats is one reading of a Group. Counters run from the cgroup's creation.
type Stats struct {
	CPUNsec Value
	// UserNsec and SystemNsec are coarse on v1 and need not add up to CPUNsec.
	UserNsec, SystemNsec Value
	// PerCPUNsec is indexed by CPU id. Only v1 has it.
	PerCPUNsec                      []uint64
	ThrottledNsec, ThrottledPeriods Value

	// MemoryBytes and PeakBytes include page cache. v2 has a peak from Linux 5.19.
	MemoryBytes, PeakBytes Value
	// WorkingBytes is the memory that the kernel cannot take back without swap: anonymous, shared and
	// locked memory, huge pages, and on v2 unreclaimable kernel memory. CacheBytes is the rest of the page cache.
	WorkingBytes, CacheBytes Value
	// ReusedBytes is the part of CacheBytes that is mapped, or that the kernel has seen used again, whichever is more.
	ReusedBytes Value
	// HugePageBytes (hugetlb) and PageTableBytes are parts of WorkingBytes. If the cgroup
	// does not report one, it is absent here and missing from WorkingBytes.
	HugePageBytes, PageTableBytes Value
	SwapBytes                     Value
	OOMKills                      Value

	// A request that passes through several block devices, as with LVM or md, counts once.
	ReadBytes, WriteBytes, ReadOps, WriteOps Value

	// Time in which some tasks, or all, were stalled.
	CPUSomeUsec, MemorySomeUsec, MemoryFullUsec, IOSomeUsec, IOFullUsec Value
}

// Limits is what a Group may use.
type Limits struct {
	CPUs        []int // nil without a cpuset
	MemoryBytes Value // absent if unlimited
}
