package schema

// Counters are totals that carry the same keys in a sample (since the segment
// began), a node summary (over its segments) and a merged summary (over nodes).
type Counters struct {
	// CPU time in user mode.
	CPUUserSec *float64 `json:"cpu_user_sec,omitempty"`
	// CPU time in the kernel.
	CPUSystemSec *float64 `json:"cpu_system_sec,omitempty"`
	// Time for which a CPU quota held the job back.
	CPUThrottledSec *float64 `json:"cpu_throttled_sec,omitempty"`
	// Quota periods in which the job was held back.
	CPUThrottledPeriods *uint64 `json:"cpu_throttled_periods,omitempty"`
	// Time in which some task waited for a CPU.
	CPUPressureSomeSec *float64 `json:"cpu_pressure_some_sec,omitempty"`
	// Time in which some task waited for memory.
	MemPressureSomeSec *float64 `json:"mem_pressure_some_sec,omitempty"`
	// Time in which all tasks waited for memory.
	MemPressureFullSec *float64 `json:"mem_pressure_full_sec,omitempty"`
	// Time in which some task waited for I/O.
	IOPressureSomeSec *float64 `json:"io_pressure_some_sec,omitempty"`
	// Time in which all tasks waited for I/O.
	IOPressureFullSec *float64 `json:"io_pressure_full_sec,omitempty"`
	// Bytes that read calls returned, from the cache, pipes and network file systems too.
	IOReadSyscallBytes *uint64 `json:"io_read_syscall_bytes,omitempty"`
	// Bytes that write calls accepted, for any kind of file.
	IOWriteSyscallBytes *uint64 `json:"io_write_syscall_bytes,omitempty"`
	// Processes killed for lack of memory.
	OOMKills *uint64 `json:"oom_kills,omitempty"`
	// Bytes that whole nodes read from their own disks.
	NodeDiskReadBytesTotal *uint64 `json:"node_disk_read_bytes_total,omitempty"`
	// Bytes that they wrote to them.
	NodeDiskWriteBytesTotal *uint64 `json:"node_disk_write_bytes_total,omitempty"`
	// Bytes that whole nodes received over InfiniBand, RoCE and Slingshot.
	IBRecvBytesTotal *uint64 `json:"ib_recv_bytes_total,omitempty"`
	// Bytes that they sent.
	IBSentBytesTotal *uint64 `json:"ib_sent_bytes_total,omitempty"`
	// The increase in their ports' error counters.
	IBErrorsTotal *uint64 `json:"ib_errors_total,omitempty"`
	// Bytes that whole nodes read from Lustre, cached reads included.
	LustreReadBytesTotal *uint64 `json:"lustre_read_bytes_total,omitempty"`
	// Bytes that they wrote to Lustre.
	LustreWriteBytesTotal *uint64 `json:"lustre_write_bytes_total,omitempty"`
	// Bytes that whole nodes read from NFS servers.
	NFSReadBytesTotal *uint64 `json:"nfs_read_bytes_total,omitempty"`
	// Bytes that they wrote to NFS servers.
	NFSWriteBytesTotal *uint64 `json:"nfs_write_bytes_total,omitempty"`
	// Energy of whole nodes' CPU packages and DRAM, from RAPL or a Cray's pm_counters.
	CPUEnergyJoules *float64 `json:"cpu_energy_joules,omitempty"`
	// DRAM's part of cpu_energy_joules.
	DRAMEnergyJoules *float64 `json:"dram_energy_joules,omitempty"`
	// Energy of the job's GPUs. A card with MIG instances, partitions or two dies counts once, and whole.
	GPUEnergyJoules *float64 `json:"gpu_energy_joules,omitempty"`
	// Energy of whole nodes, from a Cray's pm_counters. It includes cpu_energy_joules and every GPU.
	NodeEnergyJoules *float64 `json:"node_energy_joules,omitempty"`
	// The part of node_energy_joules that all the nodes' accelerators used, whoever had them.
	NodeAccelEnergyJoules *float64 `json:"node_accel_energy_joules,omitempty"`
	// Time for which the CPUs that the job may use were busy, with its work or anyone else's.
	CpusetCPUSec *float64 `json:"cpuset_cpu_sec,omitempty"`
}

// Sample is one window of one node. Cumulative keys count from the start of
// the segment, so a lost line loses no total.
type Sample struct {
	// "job_log".
	Event string `json:"event"`
	Identity
	// As in job_start.
	Hostname string `json:"hostname"`
	// The end of the window, in Unix seconds.
	T float64 `json:"t"`
	// The window's length, by the monotonic clock. Each window begins where the previous one ended.
	DtSec float64 `json:"dt_sec"`
	// Time since the segment began, by the monotonic clock.
	ElapsedSec *float64 `json:"elapsed_sec,omitempty"`
	// The interval in force.
	IntervalSec float64 `json:"interval_sec,omitempty"`
	// The ids of the CPUs that the job may use.
	AllowedCPUs []int `json:"allowed_cpus"`

	// The job's CPU use in the window; 100 for each busy CPU. In a process tree, time that is found late fills the allowed CPUs in this window and the next ones. A placeholder 0 where cpu_usage_sec is absent.
	CPUPctSum float64 `json:"cpu_pct_sum"`
	// cpu_pct_sum over the size of allowed_cpus.
	CPUEfficiencyPct float64 `json:"cpu_efficiency_pct"`
	// A copy of cpu_pct_sum.
	SystemCPUEfficiency float64 `json:"system_cpu_efficiency"`
	// Use of each CPU, 0 to 100, indexed by CPU id; empty if not measured. The source "cores" gives its scope.
	SystemPerCPUPct []float64 `json:"system_percpu_pct"`
	// A copy of system_percpu_pct.
	TreePerCPUPct []float64 `json:"tree_percpu_pct"`
	// CPU time since the segment began.
	CPUUsageSec *float64 `json:"cpu_usage_sec,omitempty"`
	Counters

	// Memory that the job cannot give back: anonymous, shared and locked memory, huge pages, and kernel memory such as page tables. Huge pages can make it exceed cgroup_mem_bytes.
	MemWorkingBytes *uint64 `json:"mem_working_bytes,omitempty"`
	// Page cache charged to the job, without shared and locked memory.
	MemCacheBytes *uint64 `json:"mem_cache_bytes,omitempty"`
	// File pages that the job keeps using: those that it has mapped, or that the kernel has seen it use again. They are not in mem_working_bytes, and may be charged to whoever read them first.
	MemReusedBytes *uint64 `json:"mem_reused_bytes,omitempty"`
	// In a process tree, the most of mem_working_bytes that can be shared pages that count more than once.
	MemRecountedBytes *uint64 `json:"mem_recounted_bytes,omitempty"`
	// The memory limit of the job's cgroup. Absent if it has none.
	MemLimitBytes *uint64 `json:"mem_limit_bytes,omitempty"`
	// All memory charged to the job's cgroup, page cache included.
	CgroupMemBytes *uint64 `json:"cgroup_mem_bytes,omitempty"`
	// The highest cgroup_mem_bytes since the segment began; between samples too, where the kernel records a peak.
	CgroupMemPeakBytes *uint64 `json:"cgroup_mem_peak_bytes,omitempty"`
	// Swap charged to the job's cgroup.
	CgroupSwapBytes *uint64 `json:"cgroup_swap_bytes,omitempty"`
	// cgroup_swap_bytes if known, else swap summed over processes.
	SwapBytes uint64 `json:"swap_bytes"`

	// Resident memory summed over processes, at the latest scan. Shared pages count once for each.
	RSSBytesSum uint64 `json:"rss_bytes_sum"`
	// The peak resident memory of the largest process of a wrapped command, once that has ended.
	RSSLargestProcessBytes *uint64 `json:"rss_largest_process_bytes,omitempty"`
	// Processes, at the latest scan. jobmon's own are left out, here and in rss_bytes_sum, n_threads and n_open_fds.
	NProcs uint64 `json:"n_procs"`
	// Those of them whose I/O and descriptors the job's user may not read, such as slurmstepd.
	NProcsUnreadable uint64 `json:"n_procs_unreadable,omitempty"`
	// Those of them whose first thread was running or waiting for a CPU.
	NRunnable *uint64 `json:"n_runnable,omitempty"`
	// Those whose first thread was in uninterruptible sleep, as on a disk or a file server.
	NBlocked *uint64 `json:"n_blocked,omitempty"`
	// Threads, at the latest scan.
	NThreads uint64 `json:"n_threads"`
	// Open descriptors, at the latest scan.
	NOpenFDs uint64 `json:"n_open_fds"`
	// Page faults that read from storage; cumulative.
	MajorFaults uint64 `json:"major_faults"`
	// Other page faults; cumulative.
	MinorFaults uint64 `json:"minor_faults"`

	// Bytes that processes read from storage; cumulative.
	IOReadBytes uint64 `json:"io_read_bytes"`
	// Bytes that processes wrote to storage; cumulative.
	IOWriteBytes uint64 `json:"io_write_bytes"`
	// Read calls; cumulative.
	IOReadOps uint64 `json:"io_read_ops"`
	// Write calls; cumulative.
	IOWriteOps uint64 `json:"io_write_ops"`
	// Bytes that the job's cgroup read from block devices; cumulative.
	CgroupIOReadBytes *uint64 `json:"cgroup_io_read_bytes,omitempty"`
	// Bytes that it wrote to block devices; cumulative.
	CgroupIOWriteBytes *uint64 `json:"cgroup_io_write_bytes,omitempty"`
	// Its reads from block devices; cumulative.
	CgroupIOReadOps *uint64 `json:"cgroup_io_read_ops,omitempty"`
	// Its writes to block devices; cumulative.
	CgroupIOWriteOps *uint64 `json:"cgroup_io_write_ops,omitempty"`

	// Bytes that the whole node received in the window.
	NetRecvBytes uint64 `json:"net_recv_bytes"`
	// Bytes that it sent in the window.
	NetSentBytes uint64 `json:"net_sent_bytes"`
	// Packets that it received in the window.
	NetRecvPackets uint64 `json:"net_recv_packets"`
	// Packets that it sent in the window.
	NetSentPackets uint64 `json:"net_sent_packets"`
	// Always true.
	NetIsNodeScoped bool `json:"net_is_node_scoped"`
	// net_recv_bytes since the segment began.
	NetRecvBytesTotal *uint64 `json:"net_recv_bytes_total,omitempty"`
	// net_sent_bytes since the segment began.
	NetSentBytesTotal *uint64 `json:"net_sent_bytes_total,omitempty"`
	// net_recv_packets since the segment began.
	NetRecvPacketsTotal *uint64 `json:"net_recv_packets_total,omitempty"`
	// net_sent_packets since the segment began.
	NetSentPacketsTotal *uint64 `json:"net_sent_packets_total,omitempty"`

	NodeState

	// The latest reading of each of the job's GPUs. One over a minute old is left out.
	GPUs []GPU `json:"gpus,omitempty"`
	// Each GPU's busy time, in percent. The gpu_* arrays are empty where no GPU is measured.
	GPUUtilization []float64 `json:"gpu_utilization"`
	// Each GPU's memory in use, in bytes.
	GPUMemoryUsed []uint64 `json:"gpu_memory_used"`
	// Each GPU's temperature, in degrees C.
	GPUTemperature []float64 `json:"gpu_temperature"`
	// Each GPU's power, in watts.
	GPUPower []float64 `json:"gpu_power"`
	GPUInventory

	Booked
	Topology
}

// GPUInventory describes the elements of the other gpu_* arrays.
type GPUInventory struct {
	// Each GPU's memory, in bytes.
	GPUMemoryTotal []uint64 `json:"gpu_memory_total"`
	// False marks a GPU whose power is a placeholder 0.
	GPUPowerAvailable []bool `json:"gpu_power_available"`
	// Each GPU's index in the vendor's tools.
	GPUIndices []int `json:"gpu_indices"`
	// False if the list was narrowed to the job's own GPUs.
	GPUIsNodeScoped bool `json:"gpu_is_node_scoped"`
}
