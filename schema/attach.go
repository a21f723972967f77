package schema

// CgroupTotals are the counters of the job's cgroup since it was made, which is when the job or
// its current run of steps began on a node. Unlike other totals, they include time that was not measured.
type CgroupTotals struct {
	// CPU time used.
	CPUCoreSeconds *float64 `json:"cpu_core_seconds,omitempty"`
	// The peak of memory, page cache included; over several nodes, the highest. Cgroup v2 has it from Linux 5.19.
	MemPeakBytes *uint64 `json:"mem_peak_bytes,omitempty"`
	// Bytes read from block devices.
	CgroupIOReadBytes *uint64 `json:"cgroup_io_read_bytes,omitempty"`
	// Bytes written to block devices.
	CgroupIOWriteBytes *uint64 `json:"cgroup_io_write_bytes,omitempty"`
}
