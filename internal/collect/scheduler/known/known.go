// Package known lists the schedulers that jobmon supports, and picks among them.
package known

import (
	"cmp"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/pbs"
	"github.com/jobmon/jobmon/internal/collect/scheduler/slurm"
)

// All returns the schedulers in the order that they are tried. Slurm is before
// PBS because its Torque wrappers set PBS_JOBID too.
func All() []scheduler.Scheduler {
	return []scheduler.Scheduler{
		slurm.Scheduler{},
		pbs.Scheduler{},
	}
}

// Named returns the scheduler that files call name.
func Named(name string) scheduler.Scheduler {
	return first(func(t scheduler.Traits) bool { return t.Name == name })
}

// Of returns the scheduler whose job has the environment env.
func Of(env scheduler.Env) scheduler.Scheduler {
	return first(func(t scheduler.Traits) bool { return env.First(t.JobVariable, t.OldJobVariable) != "" })
}

func first(matches func(scheduler.Traits) bool) scheduler.Scheduler {
	for _, s := range All() {
		if matches(s.Traits()) {
			return s
		}
	}
	return scheduler.Absent{}
}

// Each returns one trait of every scheduler that has it.
func Each(trait func(scheduler.Traits) string) (values []string) {
	for _, s := range All() {
		if value := trait(s.Traits()); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// Detect reads the job of a process. An error is about the node list alone.
func Detect(p scheduler.Process) (scheduler.Job, error) {
	s := Of(p.Env)
	job, err := s.Detect(p)
	job.Booking.Scheduler, job.Booking.Source = s.Traits().Name, scheduler.FromEnvironment
	job.Identity.UserID = cmp.Or(job.Identity.UserID, p.Env.First("USER", "LOGNAME"))
	return job, err
}

// ReadHook reads a call from a site's prologue or epilogue. It reports false if
// the call names no job.
func ReadHook(call scheduler.Hook) (scheduler.HookJob, bool) {
	for _, s := range All() {
		if job, ok := s.ReadHook(call); ok {
			job.Booking.Scheduler, job.Booking.Source = s.Traits().Name, scheduler.FromEnvironment
			job.Identity.UserID, job.Task, job.Elsewhere = job.Owner.User, nil, false
			return job, true
		}
	}
	return scheduler.HookJob{}, false
}

// GPUMask returns what the environment of a process says of its GPUs.
func GPUMask(env scheduler.Env) gpumask.Mask {
	s, mask := Of(env), gpumask.From(env)
	mask.Allocated, mask.ByUnit = s.AllocatedGPUs(env), s.Traits().NumbersMIG
	return mask
}
