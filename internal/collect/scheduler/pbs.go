package scheduler

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// PBSJob returns what a PBS job's id tells by itself.
func PBSJob(id string) Job {
	job := Job{ID: id, Identity: schema.Identity{JobID: id}, Booking: schema.Booking{Scheduler: PBS, Source: "environment"}}
	// Tasks on other nodes have no array variables, but a subjob's id is "12[3].server".
	if number, rest, isSubjob := strings.Cut(id, "["); isSubjob {
		index, server, _ := strings.Cut(rest, "]")
		job.Lineage.ArrayJobID, job.Lineage.ArrayIndex = number+"[]"+server, count(index)
	}
	_, job.Lineage.Cluster, _ = strings.Cut(id, ".")
	return job
}

func pbsJob(env Env, host string) (Job, error) {
	job := PBSJob(env.Get("PBS_JOBID"))
	job.Identity.UserID = env.First("USER", "LOGNAME", "PBS_O_LOGNAME")
	job.Identity.JobName, job.Identity.Queue = env.Get("PBS_JOBNAME"), env.Get("PBS_QUEUE")
	job.NodeIndex = count(env.Get("PBS_NODENUM"))
	job.Task = mpiTask(env, host)
	if task := env.Get("PBS_TASKNUM"); job.Task == nil && strings.TrimLeft(task, "0") != "1" && task != "" {
		job.Task = &Task{Launch: "tasks", Rank: task}
	}
	// NCI's Gadi sets these. PBS's own NCPUS is a thread count, and no use here.
	job.Booking.NCPUs, job.Booking.NGPUs = count(env.Get("PBS_NCPUS")), count(env.Get("PBS_NGPUS"))
	if env.Get("PBS_NCPUS") != "" {
		job.Identity.Project = env.Get("PROJECT")
	}
	var err error
	if path := env.Get("PBS_NODEFILE"); path != "" {
		job.Nodes, err = readNodeFile(path)
	}
	// What PBS_VMEM means on several nodes is not known.
	if bytes := countOrZero(env.Get("PBS_VMEM")); bytes > 0 && len(job.Nodes) == 1 {
		job.Booking.MemBytes = new(uint64(bytes))
	}
	return job, err
}

// readNodeFile returns the distinct hosts of a file that has a line for each MPI rank.
func readNodeFile(path string) ([]Node, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("the node list cannot be read: %w", err)
	}
	var hosts hostSet
	for line, name := range strings.Fields(strings.TrimPrefix(string(text), "\ufeff")) {
		hosts.get(name, line).Tasks++
	}
	return hosts.list()
}

// ReadExecHost takes the nodes, and each one's CPUs, from PBS's exec_host or
// exec_host2: "n1/0*2+n1/1*2+n2:15002/0*4".
func (j *Job) ReadExecHost(text string) error {
	var hosts hostSet
	for _, node := range j.Nodes {
		node.CPUs = 0
		*hosts.get(node.Name, node.Line) = node
	}
	for line, chunk := range strings.FieldsFunc(text, func(r rune) bool { return r == '+' }) {
		place, cpus, counted := strings.Cut(chunk, "*")
		if !counted {
			cpus = "1"
		}
		hosts.get(place[:strings.IndexAny(place+"/", ":/")], line).CPUs += countOrZero(cpus)
	}
	nodes, err := hosts.list()
	// A node file under other names than exec_host's says nothing of shares.
	if err == nil && (j.Nodes == nil || len(nodes) == len(j.Nodes)) {
		j.Nodes = nodes
	}
	if cpus := sumCPUs(nodes); cpus > 0 {
		j.Booking.NCPUs = cmp.Or(j.Booking.NCPUs, &cpus)
	}
	return err
}

// hostSet keeps hosts in the order that they come, by their short names.
type hostSet struct {
	nodes []Node
	index map[string]int
}

func (s *hostSet) get(name string, line int) *Node {
	i, known := s.index[Short(name)]
	if !known {
		if s.index == nil {
			s.index = map[string]int{}
		}
		i = len(s.nodes)
		s.index[Short(name)], s.nodes = i, append(s.nodes, Node{Name: name, Line: line})
	}
	return &s.nodes[i]
}

func (s *hostSet) list() ([]Node, error) {
	if len(s.nodes) > schema.MaxNodes {
		return nil, fmt.Errorf("the node list cannot be read: %w", errTooManyNodes)
	}
	return s.nodes, nil
}
