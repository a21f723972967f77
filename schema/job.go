package schema

// Identity names a job.
type Identity struct {
	// The job's owner, by login name; "unknown" if not found.
	UserID string `json:"user_id"`
	// The scheduler's id for the job, or one that jobmon made up outside a scheduler.
	JobID string `json:"job_id"`
	// The queue or partition; "unknown" if not found.
	Queue string `json:"queue"`
	// The job's name; "unknown" if not found.
	JobName string `json:"job_name"`
	// The project or account that is charged; "unknown" if not found.
	Project string `json:"project"`
}

// Lineage places a job in its cluster, its array and its run of attempts.
type Lineage struct {
	// The cluster's name.
	Cluster string `json:"cluster,omitempty"`
	// Which run of the job this is, from 1. A requeue starts the next.
	Attempt int `json:"attempt,omitempty"`
	// The id of the array that the job is a task of.
	ArrayJobID string `json:"array_job_id,omitempty"`
	// The job's index in its array.
	ArrayIndex *int `json:"array_index,omitempty"`
}

// Booking is what the scheduler gave the whole job.
type Booking struct {
	// "slurm", "pbs" or "none".
	Scheduler string `json:"scheduler"`
	// "scheduler" if it answered a query, else "environment". Flags override either.
	Source string `json:"source"`
	// CPUs, as the scheduler counts them.
	NCPUs *int `json:"ncpus,omitempty"`
	// Memory, over all nodes.
	MemBytes *uint64 `json:"mem_bytes,omitempty"`
	// GPUs, over all nodes.
	NGPUs *int `json:"ngpus,omitempty"`
	// Shards of GPUs that other jobs may use too (Slurm's gres/shard), over all nodes. They are not in ngpus.
	GPUShards int `json:"gpu_shards,omitempty"`
	// The same for Slurm's gres/mps, in which a card is usually 100.
	GPUMPS int `json:"gpu_mps,omitempty"`
	// True if no other job may run on the job's nodes, however few CPUs it asked for (PBS's place=excl or exclhost).
	Exclusive bool `json:"exclusive,omitempty"`
	// Those of sbatch's --mem, --mem-per-cpu, --mem-per-gpu, --cpus-per-gpu and --exclusive that are in force, with spaces between them. The site's defaults count too.
	Options string `json:"options,omitempty"`
	// The units that Slurm itself bills for each hour.
	Billing *int `json:"billing,omitempty"`
	// The time limit. Absent if there is none or it is unknown.
	WalltimeSec *uint64 `json:"walltime_sec,omitempty"`
	// When the scheduler started this attempt, in Unix seconds.
	JobStart *float64 `json:"job_start,omitempty"`
	// The first 200 characters of the job's comment under Slurm, where Snakemake names its rule.
	Comment string `json:"comment,omitempty"`
}

// SharesGPU reports whether the job has only a part of a card.
func (b Booking) SharesGPU() bool { return b.GPUShards > 0 || b.GPUMPS > 0 }

// Booked is the booking in the form that logger-rs's readers expect.
type Booked struct {
	// The time limit as HH:MM:SS; "00:00:00" if unknown.
	BookedWalltime string `json:"booked_walltime"`
	// The time limit; 0 if unknown.
	BookedWalltimeSec uint64 `json:"booked_walltime_sec"`
	// booked_mem_bytes as text, such as "16GB" or "1234567b"; "0b" if unknown.
	BookedMem string `json:"booked_mem"`
	// The node's memory limit, else the whole job's booking; 0 if unknown.
	BookedMemBytes uint64 `json:"booked_mem_bytes"`
}

// MemOrigin says what booked_mem_bytes stands for.
type MemOrigin struct {
	// "cgroup-limit", "booking" or "unknown". logger-rs also writes "pbs-env".
	BookedMemSource string `json:"booked_mem_source"`
	// True if booked_mem_bytes is this node's share; only then may nodes be added up.
	BookedMemIsPerNode bool `json:"booked_mem_is_per_node"`
}

// Topology is how the job is laid out over its nodes.
type Topology struct {
	// Nodes in the job; 1 if unknown.
	NumNodes *int `json:"num_nodes"`
	// Tasks on this node; 1 if unknown.
	TasksPerNode *int `json:"tasks_per_node"`
	// CPUs for each task; the size of allowed_cpus if unknown.
	CPUsPerTask *int `json:"cpus_per_task"`
}
