package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/schema"
)

// FromEnvironment is the source of a booking that the scheduler has not confirmed.
const FromEnvironment = "environment"

// ErrTooManyNodes means that a node list is longer than a manifest may be.
var ErrTooManyNodes = fmt.Errorf("more than the limit of %d nodes", schema.MaxNodes)

// Job is what is known of the job that a process belongs to.
type Job struct {
	// ID is the scheduler's, even if a flag has changed Identity.JobID.
	ID       string
	SLUID    string
	Identity schema.Identity
	Lineage  schema.Lineage
	Booking  schema.Booking
	// Nodes is in rank order, and nil if unknown.
	Nodes       []Node
	CPUsPerTask int
	WorkDir     string // "" if unknown
	Interactive bool   // it may stand idle between steps for hours
	// NoTimeLimit and NoMemLimit tell a limit that does not exist from one that is unknown.
	NoTimeLimit, NoMemLimit bool
	// OtherComponents counts the parts of a heterogeneous job that are not in Nodes.
	OtherComponents int

	// NodeName is the scheduler's name for this node, and NodeIndex its hint of
	// the place in Nodes. Either may be missing.
	NodeName  string
	NodeIndex *int
	// GPUNumbering says which cards the GPU numbers in a prologue's environment stand for.
	GPUNumbering gpumask.Numbering `json:",omitzero"`
	// Elsewhere is true on the login node of an interactive allocation.
	Elsewhere bool
	// Task is set if this process is one of many that srun or mpirun started.
	Task *Task
}

// Node is one of a job's nodes.
type Node struct {
	Name        string // as the scheduler spells it, maybe with a domain
	CPUs, Tasks int    // 0 if unknown
	Line        int    // its first line in PBS's node file
}

// Task is a process's place in a parallel launch.
type Task struct {
	Launch, Rank string
	Nodes        []string // where the launch runs; nil for all the job's nodes
}

// Scheduler returns the name of the job's scheduler, which may be [None].
func (j *Job) Scheduler() string { return j.Booking.Scheduler }

// Scope is the same for all the processes of a job, and for no others.
func (j *Job) Scope() string { return j.Scheduler() + ":" + j.ID }

// Rank returns the place of the node called host in Nodes, or -1.
func (j *Job) Rank(host string) int {
	for _, name := range []string{j.NodeName, host} {
		if i := slices.IndexFunc(j.Nodes, func(n Node) bool { return Short(n.Name) == Short(name) }); i >= 0 {
			return i
		}
	}
	switch {
	case j.Elsewhere:
	case len(j.Nodes) == 1:
		return 0
	case j.NodeIndex != nil && *j.NodeIndex < len(j.Nodes):
		return *j.NodeIndex
	}
	return -1
}

// Short returns a host name up to its first dot. An IP address stays whole.
func Short(host string) string {
	if strings.Trim(host, "0123456789.") == "" {
		return host
	}
	short, _, _ := strings.Cut(host, ".")
	return short
}

// Overrides are what a user says of the job, over what the scheduler does.
type Overrides struct {
	JobID, JobName, Queue, Project string
	CPUs, GPUs                     *int
	MemBytes, WalltimeSec          *uint64
}

// Apply lays o over the job.
func (j *Job) Apply(o Overrides) {
	id, b := &j.Identity, &j.Booking
	id.JobID, id.JobName = cmp.Or(o.JobID, id.JobID), cmp.Or(o.JobName, id.JobName)
	id.Queue, id.Project = cmp.Or(o.Queue, id.Queue), cmp.Or(o.Project, id.Project)
	if o.CPUs != nil && (b.NCPUs == nil || *b.NCPUs != *o.CPUs) {
		j.Nodes = slices.Clone(j.Nodes)
		for i := range j.Nodes {
			j.Nodes[i].CPUs = 0 // the scheduler's shares no longer add up
		}
	}
	if o.CPUs != nil || o.GPUs != nil || o.MemBytes != nil {
		b.Billing = nil // it was for another booking
	}
	b.NCPUs, b.NGPUs = cmp.Or(o.CPUs, b.NCPUs), cmp.Or(o.GPUs, b.NGPUs)
	b.MemBytes, b.WalltimeSec = cmp.Or(o.MemBytes, b.MemBytes), cmp.Or(o.WalltimeSec, b.WalltimeSec)
}

// Named returns the identity with "unknown" for whatever is missing.
func (j *Job) Named() schema.Identity {
	id := j.Identity
	for _, field := range []*string{&id.UserID, &id.JobID, &id.Queue, &id.JobName, &id.Project} {
		*field = cmp.Or(*field, schema.Unknown)
	}
	return id
}

// SumCPUs adds up the nodes' shares of the job's CPUs.
func SumCPUs(nodes []Node) (sum int) {
	for _, node := range nodes {
		sum += node.CPUs
	}
	return sum
}
