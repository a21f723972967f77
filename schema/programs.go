package schema

// Programs says which programs ran in a window. One ends about every 30 s, when another program becomes the busiest, before each job_mark, and at the end.
type Programs struct {
	// "job_programs".
	Event string `json:"event"`
	// When it was read, in Unix seconds.
	T float64 `json:"t"`
	// The window's length.
	DtSec float64 `json:"dt_sec"`
	// The top few by CPU time, and the top few by memory.
	Programs []Program `json:"programs"`
}

// Program is the job's processes of one name and script.
type Program struct {
	// The kernel's name for them, which is cut to 15 bytes.
	Name string `json:"name"`
	// For an interpreter, the base name of its script, or the name of its module.
	Script string `json:"script,omitempty"`
	// Their own CPU time. A process that lives between two scans is missed.
	CPUSec float64 `json:"cpu_sec"`
	// The most resident memory, summed over them on one node.
	RSSPeakBytes uint64 `json:"rss_peak_bytes"`
	// The most of them on one node.
	ProcsPeak uint64 `json:"n_procs_peak"`
	// Their most threads on one node.
	ThreadsPeak uint64 `json:"n_threads_peak"`
	// How many CPUs those at work on a node could run on between them, by their first threads' affinity; a mean over their CPU time.
	AffinityCPUs float64 `json:"affinity_cpus,omitempty"`
	// Where one of them was the job's busiest process, the share of its life for which its first thread waited for a CPU; a mean over their CPU time.
	WaitingPct float64 `json:"waiting_pct,omitempty"`
	// "java", "node", "dotnet" or "duckdb", if one of them was the job's largest process and had that library loaded.
	Runtime string `json:"runtime,omitempty"`
}

// Label returns the name with the script, such as "python3 train.py".
func (p Program) Label() string {
	if p.Script == "" {
		return p.Name
	}
	return p.Name + " " + p.Script
}
