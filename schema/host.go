package schema

// NodeState is the whole node in one window, whoever used it.
type NodeState struct {
	// Time in user mode, 0 to 100 over all the node's online CPUs.
	NodeCPUUserPct *float64 `json:"node_cpu_user_pct,omitempty"`
	// Time in the kernel, interrupts included, on the same scale.
	NodeCPUSystemPct *float64 `json:"node_cpu_system_pct,omitempty"`
	// Time idle while waiting for I/O, on the same scale.
	NodeCPUIOWaitPct *float64 `json:"node_cpu_iowait_pct,omitempty"`
	// Time that a hypervisor gave to other guests, on the same scale.
	NodeCPUStealPct *float64 `json:"node_cpu_steal_pct,omitempty"`
	// Use of the node's busiest CPU.
	NodeCPUBusiestCorePct *float64 `json:"node_cpu_busiest_core_pct,omitempty"`
	// The node's load average over one minute.
	NodeLoad1 *float64 `json:"node_load1,omitempty"`
	// The node's memory.
	NodeMemTotalBytes *uint64 `json:"node_mem_total_bytes,omitempty"`
	// The part of it that is not available to new work.
	NodeMemUsedBytes *uint64 `json:"node_mem_used_bytes,omitempty"`
	// The hottest CPU package, in degrees C.
	CPUTempC *float64 `json:"cpu_temp_c,omitempty"`
}

// NodeFigures holds one node's means and peaks. Means are weighted by time.
type NodeFigures struct {
	// The mean of node_cpu_user_pct.
	NodeCPUUserPctAvg *float64 `json:"node_cpu_user_pct_avg,omitempty"`
	// The mean of node_cpu_system_pct.
	NodeCPUSystemPctAvg *float64 `json:"node_cpu_system_pct_avg,omitempty"`
	// The mean of node_cpu_iowait_pct.
	NodeCPUIOWaitPctAvg *float64 `json:"node_cpu_iowait_pct_avg,omitempty"`
	// The mean of node_cpu_steal_pct.
	NodeCPUStealPctAvg *float64 `json:"node_cpu_steal_pct_avg,omitempty"`
	// The mean of node_cpu_busiest_core_pct.
	NodeCPUBusiestCorePctAvg *float64 `json:"node_cpu_busiest_core_pct_avg,omitempty"`
	// The mean of node_load1.
	NodeLoad1Avg *float64 `json:"node_load1_avg,omitempty"`
	// The highest node_load1.
	NodeLoad1Peak *float64 `json:"node_load1_peak,omitempty"`
	// The node's memory.
	NodeMemTotalBytes *uint64 `json:"node_mem_total_bytes,omitempty"`
	// The highest node_mem_used_bytes.
	NodeMemUsedPeakBytes *uint64 `json:"node_mem_used_peak_bytes,omitempty"`
	// The job's most working memory between two samples: the kernel's peak for the cgroup, else for the largest process, less the page cache around it. Absent unless that is over a tenth more than any sample had.
	MemWorkingBurstBytes *uint64 `json:"mem_working_burst_bytes,omitempty"`
	// The highest sum of mem_working_bytes and mem_reused_bytes.
	MemWithReusedPeakBytes *uint64 `json:"mem_with_reused_peak_bytes,omitempty"`
	// In a process tree, the highest mem_working_bytes less mem_recounted_bytes: the least that the true peak can be.
	MemWorkingLeastPeakBytes *uint64 `json:"mem_working_least_peak_bytes,omitempty"`
	// The highest cpu_temp_c.
	CPUTempCPeak *float64 `json:"cpu_temp_c_peak,omitempty"`
	// Physical cores among the job's CPUs here; fewer than their number under SMT.
	PhysicalCores *int `json:"physical_cores,omitempty"`
	// What the node is.
	Inventory *Inventory `json:"inventory,omitempty"`
	// The mean number of the job's CPUs that were over 60% busy in a window. Absent unless the per-CPU values add up to the job's CPU time.
	CPUsBusyAvg *float64 `json:"cpus_busy_avg,omitempty"`
	// The same for those under 10%.
	CPUsIdleAvg *float64 `json:"cpus_idle_avg,omitempty"`
	// The 95th percentile over time of the job's CPUs in use, rounded to a whole number.
	CPUsInUseP95 *int `json:"cpus_in_use_p95,omitempty"`
	// The mean number of the job's CPUs that were busy, with its work or anyone else's.
	CpusetBusyAvg *float64 `json:"cpuset_busy_avg,omitempty"`
	// The mean of n_runnable.
	NRunnableAvg *float64 `json:"n_runnable_avg,omitempty"`
	// The mean of n_blocked.
	NBlockedAvg *float64 `json:"n_blocked_avg,omitempty"`
	// The mean of n_threads.
	NThreadsAvg *float64 `json:"n_threads_avg,omitempty"`
	// The most threads, for each CPU booked here.
	ThreadsPerCPUPeak *float64 `json:"threads_per_cpu_peak,omitempty"`
	// Each file system that the job uses, at its fullest.
	Filesystems []Filesystem `json:"filesystems,omitempty"`
	// Each port's last state, with its errors added up over segments.
	FabricPorts []FabricPort `json:"fabric_ports,omitempty"`
}

// Disk is the space on the file systems that the job uses. It is logged about every 55 s.
type Disk struct {
	// "job_disk".
	Event string `json:"event"`
	// When it was read, in Unix seconds.
	T float64 `json:"t"`
	// Those that answered.
	Filesystems []Filesystem `json:"filesystems"`
}

// Filesystem is the space on one file system, whoever used it.
type Filesystem struct {
	// A directory of the job's on it.
	Path string `json:"path"`
	// What it holds: "workdir", "tmpdir", "jobfs" and "output".
	Uses []string `json:"uses"`
	// Its size.
	TotalBytes uint64 `json:"total_bytes"`
	// What a user can still write, quotas aside.
	AvailableBytes uint64 `json:"available_bytes"`
	// Used space as a share of used and available space, as df gives it.
	UsedPct float64 `json:"used_pct"`
}

// Fabric is the node's InfiniBand, RoCE and Slingshot ports. It is logged about every 30 s, and at the end.
type Fabric struct {
	// "job_fabric".
	Event string `json:"event"`
	// When it was read, in Unix seconds.
	T float64 `json:"t"`
	// Every port.
	Ports []FabricPort `json:"ports"`
}

// FabricPort is one InfiniBand, RoCE or Slingshot port.
type FabricPort struct {
	// The device and port, such as "mlx5_0:1".
	Name string `json:"name"`
	// Such as "ACTIVE" or "DOWN".
	State string `json:"state"`
	// "InfiniBand", "Slingshot", or "Ethernet" for RoCE.
	LinkLayer string `json:"link_layer,omitempty"`
	// The link's rate.
	RateGbitPerSec *float64 `json:"rate_gbit_per_sec,omitempty"`
	// The increase since the segment began in each error counter that rose, by the kernel's name for it.
	Errors map[string]uint64 `json:"errors,omitempty"`
}
