package schema

// Start opens a segment of a log. A second region, or a requeued attempt,
// appends another.
type Start struct {
	// "job_start".
	Event string `json:"event"`
	Identity
	Lineage
	// When the baseline was read, in Unix seconds.
	T float64 `json:"t"`
	// The kernel's host name, up to the first dot.
	Hostname string `json:"hostname"`
	// The scheduler's name for the node, where it differs from hostname.
	NodeName string `json:"node_name,omitempty"`
	// The node's place in the job's node list, from 0. Null if the list is unknown.
	NodeRank *int `json:"node_rank"`
	Booked
	MemOrigin
	// What the scheduler gave the whole job.
	Booking *Booking `json:"booking,omitempty"`
	// This node's share of the booked CPUs.
	BookedCPUs *int `json:"booked_cpus,omitempty"`
	// The ids of the CPUs that the job may use. Empty if its cgroup is yet to be made.
	AllowedCPUs []int `json:"allowed_cpus"`
	// Physical cores among allowed_cpus; fewer than their number under SMT.
	PhysicalCores *int `json:"physical_cores,omitempty"`
	// What the node is.
	Inventory *Inventory `json:"inventory,omitempty"`
	Topology
	// "cgroup-v1" or "cgroup-v2" for the job's cgroup; "none" if it has none.
	CgroupVersion string `json:"cgroup_version"`
	// The version of the program that wrote the segment.
	LoggerVersion string `json:"logger_version"`
	// The time between samples at the start. Ticks fall on wall-clock multiples of it.
	IntervalSec float64 `json:"interval_sec,omitempty"`
	// What the job had used by t. Only if jobmon attach began the segment.
	BeforeAttach *CgroupTotals `json:"before_attach,omitempty"`
	// The root of the process tree, where one is measured.
	TreePID int `json:"tree_pid,omitempty"`
	// The node's offset from UTC, which the summaries' time strings use.
	UTCOffsetSec *int `json:"utc_offset_sec,omitempty" schema:"signed"`
}

// The names of the sources.
const (
	SourceCPU         = "cpu"
	SourceCpuset      = "cpuset"
	SourceCores       = "cores"
	SourceMemory      = "memory"
	SourceBlockIO     = "block-io"
	SourcePressure    = "pressure"
	SourceProcesses   = "processes"
	SourceNetwork     = "network"
	SourceScheduler   = "scheduler"
	SourceNodeCPU     = "node-cpu"
	SourceNodeMemory  = "node-memory"
	SourceNodeDisk    = "node-disk"
	SourceDiskSpace   = "disk-space"
	SourceInfiniBand  = "infiniband"
	SourceLustre      = "lustre"
	SourceNFS         = "nfs"
	SourceEnergy      = "energy"
	SourceTemperature = "temperature"
	SourceGPU         = "gpu"
	SourceDCGM        = "dcgm-exporter"
	SourceScrape      = "scrape"
	// These two are logged only as unavailable, on a node with a file system or a fabric that cannot be measured.
	SourceOtherFS     = "other-fs"
	SourceOtherFabric = "other-fabric"
)

// The scopes of a metric.
const (
	ScopeJob         = "job"          // the job's cgroup
	ScopeProcessTree = "process-tree" // the processes that the job started
	ScopeCpuset      = "cpuset"       // all that ran on the job's CPUs
	ScopeNode        = "node"         // the whole node
)

// The states of a source.
const (
	StatusOK          = "ok"
	StatusUnavailable = "unavailable"
	StatusFailed      = "failed"
	StatusDisabled    = "disabled"
)

// Source says whether one kind of metric is measured, and with what scope.
type Source struct {
	// The source's name, as --disable takes it.
	Name string `json:"name"`
	// "ok", "unavailable", "failed" or "disabled".
	Status string `json:"status"`
	// What the values cover: "job", "process-tree", "cpuset" or "node".
	Scope string `json:"scope,omitempty"`
	// The file or directory that is read.
	Path string `json:"path,omitempty"`
	// "cgroup-v1" or "cgroup-v2", where path is in a cgroup.
	CgroupVersion string `json:"cgroup_version,omitempty"`
	// Why the source is missing, or has a scope other than the job.
	Reason string `json:"reason,omitempty"`
}

// SourceChange is logged for each source when a segment begins, and again
// only if the source's state changes.
type SourceChange struct {
	// "job_source".
	Event string `json:"event"`
	// Unix seconds.
	T float64 `json:"t"`
	Source
}

// Mark names the phase that begins at its time.
type Mark struct {
	// "job_mark".
	Event string `json:"event"`
	// Unix seconds. A mark made by the job script has the same time on every node.
	T float64 `json:"t"`
	// The phase's name.
	Name string `json:"name"`
}

// Signal records that the logger was told that the job is being ended.
type Signal struct {
	// "job_signal".
	Event string `json:"event"`
	// Unix seconds.
	T float64 `json:"t"`
	// "SIGTERM".
	Signal string `json:"signal"`
}

// End closes a segment.
type End struct {
	// "job_end".
	Event string `json:"event"`
	// As in job_start.
	UserID string `json:"user_id"`
	// As in job_start.
	JobID string `json:"job_id"`
	// Unix seconds.
	T float64 `json:"t"`
	Exit
	// The segment's length.
	DurationSec float64 `json:"duration_sec"`
	// Samples taken in the segment.
	Samples uint64 `json:"samples"`
	// CPU time used in the segment.
	CPUCoreSeconds float64 `json:"cpu_core_seconds"`
	// The same, in hours.
	CPUCoreHours float64 `json:"cpu_core_hours"`
	// Lines that the file system could not take in time.
	LinesDropped uint64 `json:"lines_dropped,omitempty"`
	// The attempt's length by the scheduler's own clock, where an epilogue was told it.
	SchedulerWalltimeSec uint64 `json:"scheduler_walltime_sec,omitempty"`
}
