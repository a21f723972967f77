// Package toy is a made-up scheduler. A test adds it to jobmon, to show that nothing else has to change.
package toy

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

type Scheduler struct{ scheduler.Absent }

func (Scheduler) Traits() scheduler.Traits {
	return scheduler.Traits{
		Name: "toy", Title: "Toy", JobVariable: "TOY_JOB", NodeListVariable: "TOY_HOSTS",
		QueryProgram: "toystat", Launchers: []string{"on-host"}, Grace: time.Second,
	}
}

func (Scheduler) Detect(p scheduler.Process) (job scheduler.Job, err error) {
	job.ID = p.Env.Get("TOY_JOB")
	job.Identity.JobID, job.Lineage.Attempt = job.ID, 1
	for name := range strings.FieldsSeq(p.Env.Get("TOY_HOSTS")) {
		job.Nodes = append(job.Nodes, scheduler.Node{Name: name})
	}
	return job, nil
}

func (Scheduler) Ask(job *scheduler.Job, env scheduler.Env, timeout time.Duration) error {
	var cpus int
	var limit uint64
	text, err := env.Output(timeout, "toystat", job.ID)
	if err == nil {
		_, err = fmt.Sscan(text, &job.Identity.Queue, &cpus, &limit)
	}
	if err == nil {
		job.Booking.NCPUs, job.Booking.WalltimeSec, job.Booking.Source = &cpus, &limit, schema.SourceScheduler
	}
	return err
}

func (Scheduler) Launch(l scheduler.Launch) (tasks []*exec.Cmd, err error) {
	launcher, err := l.Env.Program("on-host")
	for _, node := range l.Job.Nodes {
		tasks = append(tasks, exec.Command(launcher, append([]string{node.Name}, l.Argv(node.Name)...)...))
	}
	return tasks, err
}

func (s Scheduler) ReadHook(call scheduler.Hook) (job scheduler.HookJob, ok bool) {
	job.Job, job.NodeListErr = s.Detect(call.Process)
	job.Owner.User, job.Exit = call.Env.Get("TOY_USER"), schema.ExitOf(scheduler.Count(call.Env.Get("TOY_EXIT")))
	return job, job.ID != ""
}
