package schema

// Stretch is the usage in one part of a job. A window that spans its edge is shared out by time.
type Stretch struct {
	// When it began, in Unix seconds.
	Start float64 `json:"start"`
	// When it ended, in Unix seconds.
	End float64 `json:"end"`
	// Time measured; over several nodes, the longest.
	DurationSec float64 `json:"duration_sec"`
	// CPU time used.
	CPUCoreSeconds *float64 `json:"cpu_core_seconds,omitempty"`
	// CPU time that allowed_cpus could have given.
	CPUAllowedCoreSeconds *float64 `json:"cpu_allowed_core_seconds,omitempty"`
	// The first as a share of the second.
	CPUEfficiencyPctAvg *float64 `json:"cpu_efficiency_pct_avg,omitempty"`
	// The most memory sampled on any node: the cgroup's, page cache included, else RSS.
	MemPeakBytesMaxNode *uint64 `json:"mem_peak_bytes_max_node,omitempty"`
	// The most working memory on any node.
	MemWorkingPeakBytesMaxNode *uint64 `json:"mem_working_peak_bytes_max_node,omitempty"`
	// Time with a reading, added up over GPUs.
	GPUMeasuredSec *float64 `json:"gpu_measured_sec,omitempty"`
	// The mean of the GPUs' util_pct.
	GPUUtilPctAvg *float64 `json:"gpu_util_pct_avg,omitempty"`
	// The mean of their sm_active_pct.
	GPUSMActivePctAvg *float64 `json:"gpu_sm_active_pct_avg,omitempty"`
	// The most memory used on any GPU.
	GPUMemUsedPeakBytes *uint64 `json:"gpu_mem_used_peak_bytes,omitempty"`
	// Bytes that processes read from storage.
	IOReadBytes *uint64 `json:"io_read_bytes,omitempty"`
	// Bytes that they wrote to storage.
	IOWriteBytes *uint64 `json:"io_write_bytes,omitempty"`
	// Bytes that their read calls returned.
	IOReadSyscallBytes *uint64 `json:"io_read_syscall_bytes,omitempty"`
	// Bytes that their write calls took.
	IOWriteSyscallBytes *uint64 `json:"io_write_syscall_bytes,omitempty"`
	// Energy of whole nodes' CPU packages and DRAM.
	CPUEnergyJoules *float64 `json:"cpu_energy_joules,omitempty"`
	// Energy of the job's GPUs.
	GPUEnergyJoules *float64 `json:"gpu_energy_joules,omitempty"`
}

// Phase runs from one mark to the next, or to the end of its segment.
type Phase struct {
	// The mark's name. Time under no mark is "(unmarked)", and is left out if under a second. Phases past 256 are one, "(later phases)".
	Name string `json:"name"`
	// The attempt that it is in.
	Attempt int `json:"attempt,omitempty"`
	// The nodes that its values cover.
	Nodes int `json:"nodes"`
	Stretch
	// The top few programs by CPU time, and by memory.
	Programs []Program `json:"programs,omitempty"`
	// Where its CPU time went.
	Profile *ProfileShares `json:"profile,omitempty"`
}

// Steady is a job without the start of each attempt.
type Steady struct {
	// How much of each node's measured time is left out.
	AfterSec float64 `json:"after_sec"`
	Stretch
}
