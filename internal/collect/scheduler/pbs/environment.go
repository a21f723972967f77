package pbs

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// maxSlots keeps the sums of a damaged exec_host from overflowing.
const maxSlots = 1 << 20

// fromID returns what a PBS job's id tells by itself.
func fromID(id string) scheduler.Job {
	job := scheduler.Job{ID: id, Identity: schema.Identity{JobID: id}}
	// Tasks on other nodes have no array variables, but a subjob's id is "12[3].server".
	if number, rest, isSubjob := strings.Cut(id, "["); isSubjob {
		index, server, _ := strings.Cut(rest, "]")
		job.Lineage.ArrayJobID, job.Lineage.ArrayIndex = number+"[]"+server, scheduler.Count(index)
	}
	_, job.Lineage.Cluster, _ = strings.Cut(id, ".")
	return job
}

// Detect reads the variables of a script or a task, and the node file.
func (Scheduler) Detect(p scheduler.Process) (scheduler.Job, error) {
	env := p.Env
	job := fromID(env.Get("PBS_JOBID"))
	job.Identity.UserID = env.First("USER", "LOGNAME", "PBS_O_LOGNAME")
	job.Identity.JobName, job.Identity.Queue = env.Get("PBS_JOBNAME"), env.Get("PBS_QUEUE")
	job.NodeIndex = scheduler.Count(env.Get("PBS_NODENUM"))
	job.Task = scheduler.MPITask(env, p.Host, env.Get("PBS_TASKNUM"))
	job.WorkDir = env.First("PBS_O_WORKDIR", "PWD")
	if task := env.Get("PBS_TASKNUM"); job.Task == nil && strings.TrimLeft(task, "0") != "1" && task != "" {
		job.Task = &scheduler.Task{Launch: "tasks", Rank: task}
	}
	// PBS's clock starts with the script's session. qstat's stime is before the execjob_begin hooks.
	if p.SessionParent == "pbs_mom" && strings.TrimLeft(env.Get("PBS_TASKNUM"), "0") == "1" {
		job.Booking.JobStart = new(float64(p.SessionStart.Unix()))
	}
	// Torque sets PBS_NP and PBS_WALLTIME, and NCI's Gadi the others. PBS's own NCPUS is a thread count, and no use here.
	job.Booking.NCPUs, job.Booking.NGPUs = scheduler.Count(env.First("PBS_NCPUS", "PBS_NP")), scheduler.Count(env.Get("PBS_NGPUS"))
	job.Booking.WalltimeSec = parseSeconds(env.Get("PBS_WALLTIME"))
	if env.Get("PBS_NCPUS") != "" {
		job.Identity.Project = env.Get("PROJECT")
	}
	var err error
	if path := env.Get("PBS_NODEFILE"); path != "" {
		job.Nodes, err = readNodeFile(path)
	}
	// What PBS_VMEM means on several nodes is not known.
	if bytes := scheduler.CountOrZero(env.Get("PBS_VMEM")); bytes > 0 && len(job.Nodes) == 1 {
		job.Booking.MemBytes = new(uint64(bytes))
	}
	return job, err
}

// readNodeFile returns the distinct hosts of a file that has a line for each MPI rank.
func readNodeFile(path string) ([]scheduler.Node, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, fmt.Errorf("the node list cannot be read: %w", err)
	}
	var hosts hostSet
	for line, name := range strings.Fields(string(text)) {
		hosts.get(name, line).Tasks++
	}
	return hosts.list()
}

// readExecHost takes the nodes, and each one's CPUs, from PBS's exec_host or
// exec_host2: "n1/0*2+n1/1*2+n2:15002/0*4".
func readExecHost(j *scheduler.Job, text string) error {
	var hosts hostSet
	for _, node := range j.Nodes {
		node.CPUs = 0
		*hosts.get(node.Name, node.Line) = node
	}
	for line, chunk := range strings.FieldsFunc(text, func(r rune) bool { return r == '+' }) {
		hosts.get(chunk[:strings.IndexAny(chunk+"/", ":/*")], line).CPUs += countSlots(chunk)
	}
	nodes, err := hosts.list()
	// A node file under other names than exec_host's says nothing of shares.
	if err == nil && (j.Nodes == nil || len(nodes) == len(j.Nodes)) {
		j.Nodes = nodes
	}
	if cpus := scheduler.SumCPUs(nodes); cpus > 0 {
		j.Booking.NCPUs = cmp.Or(j.Booking.NCPUs, &cpus)
	}
	return err
}

// countSlots counts the CPUs of one item of exec_host. PBS writes "n1/0*4", and Torque "n1/0-2,7".
func countSlots(item string) (slots int) {
	if _, number, found := strings.Cut(item, "*"); found {
		return min(scheduler.CountOrZero(number), maxSlots)
	}
	_, indices, _ := strings.Cut(item, "/")
	for span := range strings.SplitSeq(indices, ",") {
		first, last, _ := strings.Cut(span, "-")
		slots += 1 + min(max(scheduler.CountOrZero(last)-scheduler.CountOrZero(first), 0), maxSlots)
	}
	return slots
}

// hostSet keeps hosts in the order that they come, by their short names.
type hostSet struct {
	nodes []scheduler.Node
	index map[string]int
}

func (s *hostSet) get(name string, line int) *scheduler.Node {
	i, known := s.index[scheduler.Short(name)]
	if !known {
		if s.index == nil {
			s.index = map[string]int{}
		}
		i = len(s.nodes)
		s.index[scheduler.Short(name)], s.nodes = i, append(s.nodes, scheduler.Node{Name: name, Line: line})
	}
	return &s.nodes[i]
}

func (s *hostSet) list() ([]scheduler.Node, error) {
	if len(s.nodes) > schema.MaxNodes {
		return nil, fmt.Errorf("the node list cannot be read: %w", scheduler.ErrTooManyNodes)
	}
	return s.nodes, nil
}
