package schema

// SourceWaits is the name with which --disable turns off job_waits and job_stacks.
const SourceWaits = "waits"

// Waits says what a node's threads wait in. It is logged once each time that the node has been quiet for a while.
type Waits struct {
	// "job_waits".
	Event string `json:"event"`
	// Unix seconds.
	T float64 `json:"t"`
	// How long the node had been quiet.
	QuietSec float64 `json:"quiet_sec"`
	// The threads, in groups, largest first.
	Waits []Wait `json:"waits"`
	// Threads that were left out, past the limits of 128 threads and 32 groups.
	ThreadsOmitted uint64 `json:"n_threads_omitted,omitempty"`
	// True if py-spy has been started, so that a job_stacks follows.
	StacksFollow bool `json:"stacks_follow,omitempty"`
}

// Wait is the threads of one program that wait in one place.
type Wait struct {
	// The kernel's name for their processes.
	Program string `json:"program"`
	// Their state, as in ps: "R" running, "S" sleeping, "D" in uninterruptible sleep, "T" stopped.
	State string `json:"state"`
	// The kernel function that they sleep in. Absent if they run, or the kernel does not tell.
	Channel string `json:"wchan,omitempty"`
	// Their number.
	Threads uint64 `json:"n_threads"`
}

// Stacks has the Python stacks of a quiet node, from py-spy.
type Stacks struct {
	// "job_stacks".
	Event string `json:"event"`
	// Unix seconds.
	T float64 `json:"t"`
	// The stacks of up to 8 processes.
	Stacks []Stack `json:"stacks"`
	// Why py-spy could not read a process, if it could not.
	Reason string `json:"reason,omitempty"`
}

// Stack is the Python threads that are in one place.
type Stack struct {
	// Up to 16 calls, innermost first, such as "get (queues.py:103)". Files have only their base names.
	Frames []string `json:"frames"`
	// The number of threads.
	Threads uint64 `json:"n_threads"`
}

// Stall is a stretch in which the whole job made no progress.
type Stall struct {
	// When the last node stopped working, in Unix seconds.
	Start float64 `json:"start"`
	// The job's last record.
	End float64 `json:"end"`
	// True if CPUs were busy all the while, but only with waiting in MPI or a barrier.
	Spinning bool `json:"spinning,omitempty"`
	// What the threads waited in, over all nodes.
	Waits []Wait `json:"waits,omitempty"`
	// Their Python stacks, over all nodes.
	Stacks []Stack `json:"stacks,omitempty"`
	// Why py-spy could not read some of those.
	StacksUnknown string `json:"stacks_unknown,omitempty"`
}

// MemoryGrowth is a steady climb of one node's working memory and swap.
type MemoryGrowth struct {
	// The node that is nearest in time to its limit, else the one that grows fastest.
	Hostname string `json:"hostname"`
	// The nodes that have such a climb.
	Nodes int `json:"nodes"`
	// When the climb began, in Unix seconds.
	Start float64 `json:"start"`
	// When it was last seen.
	End float64 `json:"end"`
	// Memory at its start.
	StartBytes uint64 `json:"start_bytes"`
	// Memory at its end.
	EndBytes uint64 `json:"end_bytes"`
	// Its rate.
	BytesPerSec float64 `json:"bytes_per_sec"`
	// The program that accounts for at least half of it, if one does.
	Program string `json:"program,omitempty"`
	// When it will reach the node's limit at that rate, in Unix seconds. Absent unless the log is unfinished, and ends in the climb.
	LimitAt *float64 `json:"limit_at,omitempty"`
	// True if it ended in an OOM kill.
	Killed bool `json:"killed,omitempty"`
}
