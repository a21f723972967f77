package schema

// SourceSteps is the source of job_steps.
const SourceSteps = "steps"

// Steps lists the scheduler's steps that have ended on this node since the last such line, and now and then those still running.
type Steps struct {
	// "job_steps".
	Event string `json:"event"`
	// Unix seconds.
	T float64 `json:"t"`
	// A later entry for a running step replaces the earlier one.
	Steps []StepReading `json:"steps"`
	// CPU time, since the last such line, of steps that began and ended between two readings.
	UnseenCPUSec float64 `json:"unseen_cpu_sec,omitempty"`
}

// StepReading is one step on one node, since the segment began.
type StepReading struct {
	// The step's number.
	ID int `json:"id"`
	// The job name that its tasks were given. It is the job's own unless the step was named.
	JobName string `json:"job_name,omitempty"`
	// Its busiest program, with the script.
	Program string `json:"program"`
	// When it began, in Unix seconds.
	Start float64 `json:"start"`
	// When it ended, to within a reading; for a running step, when it was last read.
	End float64 `json:"end"`
	// True if it has not ended.
	Running bool `json:"running,omitempty"`
	// True if another node is the step's first.
	Secondary bool `json:"secondary,omitempty"`
	// CPU time used.
	CPUCoreSeconds *float64 `json:"cpu_core_seconds,omitempty"`
	// The most working memory sampled.
	MemWorkingPeakBytes *uint64 `json:"mem_working_peak_bytes,omitempty"`
}

// Step is one srun step, or the later steps of one name. Its values cover only its own processes.
type Step struct {
	// The name from srun -J, else its busiest program's. Past 32 names, later steps are "(other steps)".
	Name string `json:"name"`
	// The step's number. Absent for steps from number 100 on, which are added up by name.
	ID *int `json:"id,omitempty"`
	// The attempt that it is in.
	Attempt int `json:"attempt,omitempty"`
	// The steps that this entry stands for. When they are added up, a step counts on its first node only.
	Count int `json:"count"`
	// The nodes that it was seen on.
	Nodes int `json:"nodes"`
	// When it began, in Unix seconds.
	Start float64 `json:"start"`
	// When it ended, in Unix seconds.
	End float64 `json:"end"`
	// Its length; for several steps, their lengths added up.
	DurationSec float64 `json:"duration_sec"`
	// CPU time used.
	CPUCoreSeconds *float64 `json:"cpu_core_seconds,omitempty"`
	// The most working memory that one step had on one node.
	MemWorkingPeakBytesMaxNode *uint64 `json:"mem_working_peak_bytes_max_node,omitempty"`
}
