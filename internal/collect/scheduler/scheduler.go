// Package scheduler describes a batch job, and defines what jobmon needs from
// the scheduler that runs it. Each scheduler has a package below this one, and
// package known lists them.
package scheduler

import (
	"errors"
	"os/exec"
	"time"

	"github.com/jobmon/jobmon/schema"
)

// A Scheduler reads one batch system's variables and runs its programs.
// An implementation embeds [Absent] for the methods that it does not need.
type Scheduler interface {
	Traits() Traits
	// Detect reads the job of a process that has Traits.JobVariable. An error
	// is about the node list alone: the rest of the Job is good.
	Detect(Process) (Job, error)
	// AllocatedGPUs lists the GPUs that were given to a process, by the whole
	// node's numbers. It returns "" if the environment does not say.
	AllocatedGPUs(Env) string
	// Ask queries the scheduler once, and fills in what the environment lacked.
	// After an error the job is as it was, or better.
	Ask(job *Job, env Env, timeout time.Duration) error
	// Launch returns the commands that run a program once on each node of a job.
	// It does not start them.
	Launch(Launch) ([]*exec.Cmd, error)
	// ReadHook reads a call from a site's prologue or epilogue. It reports false
	// if the call is not this scheduler's.
	ReadHook(Hook) (HookJob, bool)
	// AskExit queries the scheduler for how the job's script ended.
	AskExit(*Job, Env) (schema.Exit, error)
}

// Traits are the fixed facts in which schedulers differ.
type Traits struct {
	Name  string // in files: "slurm"
	Title string // in messages: "Slurm"

	JobVariable      string // holds the job's id in all its processes
	OldJobVariable   string // another name for it, if there is one
	NodeListVariable string
	ScratchVariable  string // names the job's space on the node's own disk, if there is one

	QueryProgram string   // what Ask runs
	Launchers    []string // what Launch may run, the preferred one first
	Helpers      []string // its other programs that run inside a job, and do none of its work
	// ExecFailure is in the line with which a launcher says that it could not run a program.
	ExecFailure string

	// Steps is zero if its jobs have no steps with cgroups of their own.
	Steps StepTraits

	// Grace is how long it can be counted on to wait between TERM and KILL, less
	// the time that a merge takes.
	Grace time.Duration
	// SignalsSession is true if it finds a job's processes by their session, and
	// signals them one by one.
	SignalsSession bool
	// ForwardsInput is true if a launcher copies its input to every task.
	ForwardsInput bool
	// TerminatesTasks is true if launched tasks get TERM even when the script ends normally.
	TerminatesTasks bool

	ProjectInEnv bool // a job without a project in its environment has none
	ArrayInHook  bool // a prologue is told which array a job belongs to
	GPUsInHook   bool // a prologue is told the job's GPUs
	NumbersMIG   bool // each MIG instance has a GPU number of its own

	// Fixes says how a site turns on a source of measurements, by the source's
	// name. CgroupFix names the setting that gives each job a cgroup.
	Fixes     map[string]string
	CgroupFix string
	// InsteadOfAttach tells a user what to do, if it is no [Attacher].
	InsteadOfAttach string
}

// StepTraits say how a job's steps can be told on a node, without a query.
type StepTraits struct {
	CgroupPrefix string // and a step's number make the name of its cgroup, below the job's
	NameVariable string // holds the step's name in its tasks, or else the job's
	NodeVariable string // is "0" in the tasks on the step's first node
}

// Process is what Detect is told of the calling process.
type Process struct {
	Env     Env
	Host    string
	Cgroups string // the text of /proc/self/cgroup, if it could be read
	// SessionStart is when its session began, and SessionParent the program that started that. Both may be missing.
	SessionStart  time.Time
	SessionParent string
}

// Launch says what to run on each node of a job.
type Launch struct {
	Job *Job
	Env Env
	// Argv returns the program and its arguments for a node. The name is "" if
	// one command serves several nodes; each task then detects its own.
	Argv func(nodeName string) []string
	// AllGPUs allows a query, if that is needed to give the tasks all the job's GPUs.
	AllGPUs bool
}

// Hook is a call of "jobmon prolog" or "jobmon epilog".
type Hook struct {
	Process
	Args []string
	// These come from flags, and may be missing.
	ExecHost, NodeName, Place string
	Attempt, Status           *int
	WalltimeUsedSec           *uint64
}

// HookJob is what a Hook tells.
type HookJob struct {
	Job
	NodeListErr error
	Owner       Owner
	Exit        schema.Exit // in an epilogue
	// WalltimeUsedSec is the job's time by the scheduler's own clock, or 0.
	WalltimeUsedSec uint64
	// Doubtful is true if a cancelled job would have the same Exit. AskExit tells them apart.
	Doubtful bool
}

// Owner is the user whom a job runs as. It may be known only by name.
type Owner struct {
	User, Group string
	UID, GID    *int
}

// None is the name of [Absent].
const None = "none"

// Absent is the scheduler of a process that is in no batch job.
type Absent struct{}

// Traits has only the name.
func (Absent) Traits() Traits { return Traits{Name: None, ArrayInHook: true} }

// Detect finds an empty job.
func (Absent) Detect(Process) (Job, error) { return Job{}, nil }

// AllocatedGPUs lists none.
func (Absent) AllocatedGPUs(Env) string { return "" }

// Ask adds nothing.
func (Absent) Ask(*Job, Env, time.Duration) error { return nil }

// Launch reaches no other node.
func (Absent) Launch(Launch) ([]*exec.Cmd, error) { return nil, errors.ErrUnsupported }

// ReadHook recognises no call.
func (Absent) ReadHook(Hook) (HookJob, bool) { return HookJob{}, false }

// AskExit learns nothing.
func (Absent) AskExit(*Job, Env) (schema.Exit, error) { return schema.ExitOf(nil), nil }
