package schema

// Totals are the inherited sums that node and merged summaries share.
type Totals struct {
	// CPU time used. A placeholder 0 where cpu_scope is absent from a summary of jobmon's.
	CPUCoreSeconds float64 `json:"cpu_core_seconds"`
	// The same, in hours. This is time used, not time booked.
	CPUCoreHours float64 `json:"cpu_core_hours"`
	// Page faults that read from storage.
	MajorFaultsTotal uint64 `json:"major_faults_total"`
	// Other page faults.
	MinorFaultsTotal uint64 `json:"minor_faults_total"`
	// Bytes that processes read from storage.
	IOReadBytesTotal uint64 `json:"io_read_bytes_total"`
	// Bytes that processes wrote to storage.
	IOWriteBytesTotal uint64 `json:"io_write_bytes_total"`
	// Bytes that the job's cgroup read from block devices.
	CgroupIOReadBytesTotal *uint64 `json:"cgroup_io_read_bytes_total,omitempty"`
	// Bytes that it wrote to block devices.
	CgroupIOWriteBytesTotal *uint64 `json:"cgroup_io_write_bytes_total,omitempty"`
	// Bytes received by whole nodes, whoever they were for.
	NetRecvBytesTotal uint64 `json:"net_recv_bytes_total"`
	// Bytes sent by whole nodes.
	NetSentBytesTotal uint64 `json:"net_sent_bytes_total"`
	Counters
	// Lines that a logger counted in its summary, but that the file system could not take in time.
	LinesDropped uint64 `json:"lines_dropped,omitempty"`
}

// Scopes says what the CPU and memory values cover.
type Scopes struct {
	// "job", "process-tree", or "mixed" where nodes differ. Absent if CPU was not measured.
	CPUScope string `json:"cpu_scope,omitempty"`
	// The same for memory.
	MemScope string `json:"mem_scope,omitempty"`
}

// Detail is the lists that node and merged summaries share.
type Detail struct {
	// Each GPU of the job.
	GPUs []GPUSummary `json:"gpus,omitempty"`
	// The top few programs by CPU time, and by memory.
	Programs []Program `json:"programs,omitempty"`
	// The rest of cpu_core_seconds: processes that no scan saw, programs that are not listed, and jobmon itself.
	UnattributedCPUSec *float64 `json:"unattributed_cpu_sec,omitempty"`
	// The stretches in which one program had most of the CPU time, in order. A merged summary has none if they all have one name.
	Stages []Stage `json:"stages,omitempty"`
	// The srun steps, in order.
	Steps []Step `json:"steps,omitempty"`
	// CPU time of steps that began and ended between two readings, and so are not in steps.
	UnseenStepsCPUSec *float64 `json:"unseen_steps_cpu_sec,omitempty"`
	// Where the CPU time went. Absent if no thread was sampled.
	Profile *Profile `json:"profile,omitempty"`
	// The MPI library that a busy process had loaded. Without a profile, the CPU time may then include waiting.
	MPILibrary string `json:"mpi_library,omitempty"`
	// The phases that marks named, in order.
	Phases []Phase `json:"phases,omitempty"`
	// The application's metrics, after warm-up.
	App []AppMetric `json:"app,omitempty"`
	// What was left out of app, and why; and restarts of the application.
	AppNotes []string `json:"app_notes,omitempty"`
}

// NodeSummary sums up one node's log. It covers every segment of the log;
// identity, booking and exit are the last segment's. It has no "event" and no
// "schema" key: readers tell it from a merged summary that way.
type NodeSummary struct {
	Identity
	Lineage
	// As in job_start.
	Hostname string `json:"hostname"`
	// As in job_start.
	NodeRank *int `json:"node_rank"`
	// Nodes in the job.
	NumNodesAllocated *int `json:"num_nodes_allocated"`
	Topology
	// When measuring first began.
	TStart string `json:"t_start" schema:"time"`
	// When it last ended.
	TEnd string `json:"t_end" schema:"time"`
	// Time measured, without the gaps between segments.
	DurationSec float64 `json:"duration_sec"`
	// The longest interval used.
	IntervalSec float64 `json:"interval_sec"`
	// The number of samples.
	Samples uint64 `json:"samples"`
	Exit
	// True if the last segment has no job_end: it is running, or was killed.
	Partial bool `json:"partial"`
	// One entry for each attempt that this node took part in.
	Attempts []NodeAttempt `json:"attempts,omitempty"`

	// Always "cgroup", as older readers require. See cpu_scope and mem_scope.
	Mode string `json:"mode"`
	Scopes
	// As in job_start.
	CgroupVersion string `json:"cgroup_version"`
	// Where processes were found: "cgroup.procs" or "process-tree".
	ProcSource string `json:"proc_source"`
	// The root of the process tree; 0 if there is none.
	TreePID int `json:"tree_pid" schema:"signed"`
	// The cgroup directory that CPU time was read from; empty if there is none.
	CPUAcctPath string `json:"cpuacct_path"`
	// The file that gave allowed_cpus.
	CpusetPathUsed *string `json:"cpuset_path_used"`
	// The last state of each source.
	Sources []Source `json:"sources,omitempty"`

	// The ids of the CPUs that the job may use.
	AllowedCPUs []int `json:"allowed_cpus"`
	Totals
	// 100 x cpu_core_seconds / duration_sec.
	AvgCPUPercentOverRun float64 `json:"avg_cpu_percent_over_run"`
	// CPU time used, as a share of what allowed_cpus could have given.
	CPUEfficiencyPctAvg float64 `json:"cpu_efficiency_pct_avg"`
	// cpu_pct_sum_peak over the size of allowed_cpus.
	CPUEfficiencyPctPeak float64 `json:"cpu_efficiency_pct_peak"`
	// The highest cpu_pct_sum of any window of 50 ms or more, and no less than the mean.
	CPUPctSumPeak float64 `json:"cpu_pct_sum_peak"`
	// CPU time on each CPU, indexed by CPU id.
	CPUCoreSecondsByCPU []float64 `json:"cpu_core_seconds_by_cpu"`
	// Mean use of each CPU.
	TreeAvgCPUPercentByCPU []float64 `json:"tree_avg_cpu_percent_by_cpu"`
	// Peak use of each CPU.
	SystemPerCPUPctPeak []float64 `json:"system_percpu_pct_peak"`
	// A copy of system_percpu_pct_peak.
	TreePerCPUPctPeak []float64 `json:"tree_percpu_pct_peak"`

	// The highest mem_working_bytes sampled.
	MemWorkingPeakBytes *uint64 `json:"mem_working_peak_bytes,omitempty"`
	// The most memory charged to the job's cgroup, page cache included.
	CgroupMemPeakBytes *uint64 `json:"cgroup_mem_peak_bytes,omitempty"`
	// The same, in GiB.
	CgroupMemPeakGB *float64 `json:"cgroup_mem_peak_gb,omitempty"`
	// The highest cgroup_swap_bytes.
	CgroupSwapPeakBytes *uint64 `json:"cgroup_swap_peak_bytes,omitempty"`
	// The highest rss_bytes_sum or rss_largest_process_bytes.
	RSSBytesPeak uint64 `json:"rss_bytes_peak"`
	// The same, in GiB.
	RSSGBPeak float64 `json:"rss_gb_peak"`
	// The highest swap_bytes.
	SwapBytesPeak uint64 `json:"swap_bytes_peak"`
	// The most processes.
	NProcsPeak uint64 `json:"n_procs_peak"`
	// The most threads.
	NThreadsPeak uint64 `json:"n_threads_peak"`
	// The most open descriptors.
	NOpenFDsPeak uint64 `json:"n_open_fds_peak"`

	// Read calls.
	IOReadOpsTotal uint64 `json:"io_read_ops_total"`
	// Write calls.
	IOWriteOpsTotal uint64 `json:"io_write_ops_total"`
	// Reads from block devices by the job's cgroup.
	CgroupIOReadOpsTotal *uint64 `json:"cgroup_io_read_ops_total,omitempty"`
	// Writes to block devices by the job's cgroup.
	CgroupIOWriteOpsTotal *uint64 `json:"cgroup_io_write_ops_total,omitempty"`
	// Packets received by the whole node.
	NetRecvPacketsTotal uint64 `json:"net_recv_packets_total"`
	// Packets sent by the whole node.
	NetSentPacketsTotal uint64 `json:"net_sent_packets_total"`

	// Each GPU's highest busy time, in percent.
	GPUUtilizationPeak []float64 `json:"gpu_utilization_peak"`
	// Each GPU's highest memory use, in bytes.
	GPUMemoryUsedPeak []uint64 `json:"gpu_memory_used_peak"`
	// Each GPU's highest temperature, in degrees C.
	GPUTemperaturePeak []float64 `json:"gpu_temperature_peak"`
	// Each GPU's highest power, in watts.
	GPUPowerPeak []float64 `json:"gpu_power_peak"`
	GPUInventory
	NodeFigures
	Detail
	// The stretch without work that this node is in or has ended in, if it lasts a minute. The job has stalled only if all its nodes have one.
	Quiet *Stall `json:"quiet,omitempty"`
	// A steady climb of memory.
	MemoryGrowth *MemoryGrowth `json:"memory_growth,omitempty"`

	Booked
	MemOrigin
	// booked_mem_bytes in GiB.
	BookedMemGB float64 `json:"booked_mem_gb"`
	// The last attempt's time measured, as a share of the time limit; 0 if that is unknown.
	WalltimeEfficiencyPct float64 `json:"walltime_efficiency_pct"`
	// Peak memory (the cgroup's, else RSS) as a share of booked_mem_bytes; 0 if that is unknown.
	MemEfficiencyPct float64 `json:"mem_efficiency_pct"`
	// Lines of the log that could not be read.
	LinesSkipped uint64 `json:"lines_skipped,omitempty"`
	// How to read the values, in prose.
	Notes NodeNotes `json:"notes"`
	// For jobmon alone, so that a later region need not read a log of over 256 KiB again. Its form may change.
	ResumeState string `json:"resume_state,omitempty"`
}

// Span is a period of measuring, which may have gaps.
type Span struct {
	// When measuring began, in Unix seconds.
	Start float64 `json:"start"`
	// When it ended, in Unix seconds.
	End float64 `json:"end"`
	// Time measured, without gaps; over several nodes, the longest.
	DurationSec float64 `json:"duration_sec"`
	// CPU time used.
	CPUCoreSeconds float64 `json:"cpu_core_seconds"`
}

// NodeAttempt is one node's part in one attempt.
type NodeAttempt struct {
	// The attempt's number, from 1.
	Attempt int `json:"attempt"`
	Span
	// The size of allowed_cpus; booked_cpus if the job never had a cpuset here.
	CPUs int `json:"cpus"`
	// This node's share of the booked CPUs.
	BookedCPUs *int `json:"booked_cpus,omitempty"`
	// What the scheduler gave the whole job.
	Booking *Booking `json:"booking,omitempty"`
	Exit
	// The signal that told the logger that the job was being ended, if one came.
	Signal string `json:"signal,omitempty"`
	// Processes killed for lack of memory in this attempt. Absent if there were none, or they were not counted.
	OOMKills uint64 `json:"oom_kills,omitempty"`
	// The attempt's length by the scheduler's own clock, where an epilogue was told it.
	SchedulerWalltimeSec uint64 `json:"scheduler_walltime_sec,omitempty"`
	// Only if jobmon attach began the measuring. It has no keys if the job has no cgroup.
	SinceJobStart *CgroupTotals `json:"since_job_start,omitempty"`
}

// NodeNotes explains a node summary.
type NodeNotes struct {
	// How CPU time was measured.
	Method string `json:"method"`
	// The unit of cpu_pct_sum.
	CPUPctSum string `json:"cpu_pct_sum"`
	// What the per-CPU arrays cover.
	SystemPerCPUPct string `json:"system_percpu_pct"`
	// How the per-CPU arrays are indexed.
	CpusetAlignment string `json:"cpuset_alignment"`
	// Which memory value to use.
	Memory string `json:"memory,omitempty"`
	// Which values cover the whole node.
	NodeScopedMetrics string `json:"node_scoped_metrics,omitempty"`
}
