package schema

// Merged is the whole job. Usage adds up over nodes, segments and attempts.
// Size, node coverage and exit are the last attempt's.
type Merged struct {
	// "job_summary".
	Event string `json:"event"`
	// "merged-v1".
	Schema string `json:"schema"`
	Identity
	Lineage
	// "summaries" if jobmon merged at the job's end; "logs" if jobsum did. Only "logs" has the simultaneous peaks.
	MergedFrom string `json:"merged_from"`
	// The time limit as HH:MM:SS; "00:00:00" if unknown.
	BookedWalltime string `json:"booked_walltime"`
	// The time limit; 0 if unknown.
	BookedWalltimeSec uint64 `json:"booked_walltime_sec"`
	// When the first node began measuring.
	TStart string `json:"t_start" schema:"time"`
	// When the last one ended.
	TEnd string `json:"t_end" schema:"time"`
	// The longest node's time measured, added up over attempts.
	DurationSec float64 `json:"duration_sec"`
	Exit
	// How the last attempt ended, as of this summary's writing: "running", "completed", "failed", "timeout", "out_of_memory", "cancelled" or "unknown".
	Outcome string `json:"outcome,omitempty"`
	// What the scheduler said of the end, where the logs could not tell. It decides the outcome.
	SchedulerEnd *Exit `json:"scheduler_end,omitempty"`

	// Nodes with a log or a summary.
	NumNodesReporting int `json:"num_nodes_reporting"`
	// Nodes in the job.
	NumNodesAllocated *int `json:"num_nodes_allocated"`
	// Nodes with neither log nor summary. They are in no total.
	NodesMissing []string `json:"nodes_missing"`
	// Nodes whose log has no job_end. They count up to their last sample.
	NodesPartial []string `json:"nodes_partial"`
	// The CPUs that the job may use, over reporting nodes.
	TotalCPUs int `json:"total_cpus"`
	// Samples, over all nodes.
	SamplesTotal uint64 `json:"samples_total"`
	// Lines of the logs that could not be read.
	LinesSkipped uint64 `json:"lines_skipped"`

	Scopes
	Totals
	// 100 x cpu_core_seconds / (duration_sec x total_cpus), with each attempt at its own size.
	CPUEfficiencyPctAvg float64 `json:"cpu_efficiency_pct_avg"`
	// CPU time used, as a share of the booked CPUs over the time that each node was measured.
	CPUBookingUsedPct *float64 `json:"cpu_booking_used_pct,omitempty"`
	// The part of that share that was not in MPI, nor waiting for threads or a GPU. Absent unless most of the CPU time was profiled.
	CPUWorkPct *float64 `json:"cpu_work_pct,omitempty"`
	// The highest CPU use summed over nodes at one time; 100 for each busy CPU.
	CPUPctSumPeak *float64 `json:"cpu_pct_sum_peak,omitempty"`
	// The highest peak of any node: a lower bound on the job's.
	CPUPctSumPeakMaxNode float64 `json:"cpu_pct_sum_peak_max_node"`
	// The nodes' peaks added up: an upper bound on the job's.
	CPUPctSumPeakSumOfNodes float64 `json:"cpu_pct_sum_peak_sum_of_nodes"`

	// The most memory (the cgroup's, page cache included, else RSS) summed over nodes at one time.
	MemPeakBytes *uint64 `json:"mem_peak_bytes,omitempty"`
	// The highest such peak of any node.
	MemPeakBytesMaxNode uint64 `json:"mem_peak_bytes_max_node"`
	// The nodes' peaks added up.
	MemPeakBytesSumOfNodes uint64 `json:"mem_peak_bytes_sum_of_nodes"`
	// The most working memory summed over nodes at one time.
	MemWorkingPeakBytes *uint64 `json:"mem_working_peak_bytes,omitempty"`
	// The working peak of the fullest node: the value to base a memory request on.
	MemWorkingPeakBytesMaxNode *uint64 `json:"mem_working_peak_bytes_max_node,omitempty"`
	// The most swap on any node.
	SwapPeakBytesMaxNode *uint64 `json:"swap_peak_bytes_max_node,omitempty"`
	// The most processes on any node.
	NProcsPeakMaxNode uint64 `json:"n_procs_peak_max_node"`
	// The most threads on any node.
	NThreadsPeakMaxNode uint64 `json:"n_threads_peak_max_node"`

	// The last attempt's time measured, as a share of the time limit; 0 if that is unknown.
	WalltimeEfficiencyPct float64 `json:"walltime_efficiency_pct"`
	// Booked CPUs x walltime used, in hours, added up over attempts.
	ReservedCoreHours *float64 `json:"reserved_core_hours,omitempty"`
	// What a charge needs: the last attempt's booking, and the walltime of all attempts.
	SUInputs *SUInputs `json:"su_inputs,omitempty"`
	// The charge. Only with rates.
	Cost *Cost `json:"cost,omitempty"`
	// Why there is no cost, though rates were given.
	CostUnknown string `json:"cost_unknown,omitempty"`
	Energy
	// How energy_kwh was obtained and what it leaves out, for people.
	EnergyNote string `json:"energy_note,omitempty"`
	// The arithmetic of co2e_kg, for people.
	CO2eNote string `json:"co2e_note,omitempty"`
	// Periods in which there was a problem, in order of their start. Only from the logs.
	Warnings []Warning `json:"warnings,omitempty"`
	// Warnings left out, past the limit of 1,000.
	WarningsOmitted int `json:"warnings_omitted,omitempty"`
	// The stall that the job ended in, or is in now. Of a job that release 0.1.0 logged, only from the logs.
	Stall *Stall `json:"stall,omitempty"`
	// A steady climb of memory. Of a job that release 0.1.0 logged, only from the logs.
	MemoryGrowth *MemoryGrowth `json:"memory_growth,omitempty"`
	// What to change next time. Only from jobsum.
	Advice []Advice `json:"advice,omitempty"`
	// Only with --steady-after.
	Steady *Steady `json:"steady,omitempty"`
	Detail
	// What was measured, over what, and why not.
	Sources []SourceCoverage `json:"sources,omitempty"`
	// Each run of the job, in order.
	Attempts []Attempt `json:"attempts"`
	// The last attempt's reporting nodes, by rank and then name. Their values cover their whole logs.
	PerNode []MergedNode `json:"per_node"`
	// How to read the values, in prose.
	Notes MergedNotes `json:"notes"`
}

// SUInputs is what a site needs to charge a job in Service Units.
type SUInputs struct {
	// The queue or partition.
	Queue string `json:"queue"`
	// Booked CPUs, over all nodes, missing ones too.
	NCPUs *int `json:"ncpus,omitempty"`
	// "booking"; "whole-nodes" if an exclusive job holds more CPUs than it asked for; or "cpusets" where the booking is unknown and the nodes' allowed_cpus stand for it.
	NCPUsSource string `json:"ncpus_source,omitempty"`
	// Booked memory, over all nodes; the nodes' limits where the booking is unknown.
	MemBytes *uint64 `json:"mem_bytes,omitempty"`
	// Booked GPUs, over all nodes.
	NGPUs *int `json:"ngpus,omitempty"`
	// The scheduler's own count of the job's time, else from the job's start to the end of measuring.
	WalltimeUsedSec float64 `json:"walltime_used_sec"`
	// "scheduler" if the scheduler gave the job's time or its start. With "measured" the first sample is used instead, and the time is a lower bound.
	WalltimeSource string `json:"walltime_source"`
}

// Attempt is one run of a job.
type Attempt struct {
	// The attempt's number, from 1.
	Attempt int `json:"attempt"`
	// The nodes that reported.
	Hosts []string `json:"hosts"`
	Span
	// What the scheduler gave the attempt.
	Booking *Booking `json:"booking,omitempty"`
	// What a charge for this attempt needs.
	SUInputs SUInputs `json:"su_inputs"`
	Exit
	// The signal that told the logger that the job was being ended, if one came.
	Signal string `json:"signal,omitempty"`
	// Processes killed for lack of memory in this attempt. Absent if there were none, or they were not counted.
	OOMKills uint64 `json:"oom_kills,omitempty"`
	// Only if jobmon attach began the measuring. It has no keys if the job has no cgroup.
	SinceJobStart *CgroupTotals `json:"since_job_start,omitempty"`
}

// MergedNode is one node's line in a merged summary.
type MergedNode struct {
	// As in job_start.
	Hostname string `json:"hostname"`
	// The node's place in the job's node list.
	NodeRank *int `json:"node_rank"`
	// Time measured.
	DurationSec float64 `json:"duration_sec"`
	// The number of samples.
	Samples uint64 `json:"samples"`
	// The CPUs that the job may use here.
	CPUs int `json:"cpus"`
	Scopes
	// CPU time used.
	CPUCoreSeconds float64 `json:"cpu_core_seconds"`
	// As in the node summary.
	CPUPctSumPeak float64 `json:"cpu_pct_sum_peak"`
	// As in the node summary.
	CPUEfficiencyPctAvg float64 `json:"cpu_efficiency_pct_avg"`
	// The cgroup's peak, page cache included, else the peak of RSS.
	MemPeakBytes uint64 `json:"mem_peak_bytes"`
	// The peak of working memory.
	MemWorkingPeakBytes *uint64 `json:"mem_working_peak_bytes,omitempty"`
	// The node's memory limit.
	MemLimitBytes *uint64 `json:"mem_limit_bytes,omitempty"`
	// Processes killed here for lack of memory.
	OOMKills *uint64 `json:"oom_kills,omitempty"`
	// Read calls.
	IOReadOpsTotal uint64 `json:"io_read_ops_total,omitempty"`
	// Write calls.
	IOWriteOpsTotal uint64 `json:"io_write_ops_total,omitempty"`
	// This node's share of the booked CPUs.
	BookedCPUs *int `json:"booked_cpus,omitempty"`
	// Tasks booked on this node.
	Tasks *int `json:"tasks,omitempty"`
	NodeFigures
	NodeEnergy
	// Where the node's CPU time went.
	Profile *ProfileShares `json:"profile,omitempty"`
	// The status that this node recorded. Null if unknown.
	ExitStatus *int `json:"exit_status" schema:"signed"`
	// True if the log has no job_end.
	Partial bool `json:"partial"`
	// The time of a partial node's last record, in Unix seconds.
	LastSeen float64 `json:"last_seen,omitempty"`
	// The longest interval that a partial node used.
	IntervalSec float64 `json:"interval_sec,omitempty"`
}

// SourceCoverage is one state of one source, and how many nodes ended in it. Path and reason are the first node's.
type SourceCoverage struct {
	Source
	// Nodes in this state.
	Nodes int `json:"nodes"`
}

// MergedNotes explains a merged summary.
type MergedNotes struct {
	// What the totals add up.
	Totals string `json:"totals"`
	// How the peaks differ.
	Peaks string `json:"peaks"`
	// What missing and partial nodes do to the totals.
	MissingNodes string `json:"missing_nodes"`
	// Present if the job had an MPI library loaded and could not be profiled: its CPU time may include waiting.
	Waiting string `json:"waiting,omitempty"`
}
