package check

import (
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
	"github.com/jobmon/jobmon/schema"
)

func checkScheduler(p *config.Plan, queryErr error) Check {
	job := &p.Job
	c := Check{Name: schema.SourceScheduler, Status: OK, Found: job.Scheduler() + " job " + job.ID}
	const missing = "the time limit and the job's start, unless the environment has them"
	switch {
	case job.Scheduler() == scheduler.None:
		c.Found = "none: neither " + strings.Join(known.Each(func(t scheduler.Traits) string { return t.JobVariable }), " nor ") + " is set"
		return c.warn("the booking and the job's other nodes", "run jobmon check inside a job")
	case p.Disables(schema.SourceScheduler):
		c.Found += "; not asked"
		return c.warn(missing, "take scheduler out of --disable")
	case queryErr != nil:
		c.Found += "; " + queryErr.Error()
		return c.warn(missing, "make sure that "+p.Traits().QueryProgram+" is on PATH, and answers on compute nodes")
	}
	return c
}

func checkBooking(p *config.Plan) Check {
	b := p.Job.Booking
	var found, unknown, flags []string
	note := func(isKnown bool, name, flag string, format func() string) {
		if isKnown {
			found = append(found, format())
		} else {
			unknown, flags = append(unknown, name), append(flags, flag)
		}
	}
	note(b.NCPUs != nil, "CPUs", "--total-cpus", func() string { return human.Count(*b.NCPUs, "CPU") })
	if b.MemBytes == nil && p.Job.NoMemLimit {
		found = append(found, "no memory limit")
	} else {
		note(b.MemBytes != nil, "memory", "--total-mem", func() string { return human.Bytes(*b.MemBytes) })
	}
	if b.NGPUs != nil && *b.NGPUs > 0 {
		found = append(found, human.Count(*b.NGPUs, "GPU"))
	}
	if b.SharesGPU() {
		found = append(found, "part of a GPU")
	}
	if b.Exclusive {
		found = append(found, "whole nodes")
	}
	if b.WalltimeSec == nil && p.Job.NoTimeLimit {
		found = append(found, "no time limit")
	} else {
		note(b.WalltimeSec != nil, "time", "--walltime", func() string { return human.Seconds(float64(*b.WalltimeSec)) })
	}
	c := Check{Name: "booking", Status: OK, Found: strings.Join(found, ", ")}
	if found == nil {
		c.Found = schema.Unknown
	}
	if unknown != nil {
		return c.warn("use as a share of the booked "+strings.Join(unknown, ", "), "give "+strings.Join(flags, ", "))
	}
	return c
}

func checkNodes(p *config.Plan, listErr error, env scheduler.Env) Check {
	c := Check{Name: "nodes", Status: OK, Found: human.Count(max(len(p.Job.Nodes), 1), "node")}
	const missing = "every node but this one"
	if listErr != nil {
		c.Found = listErr.Error()
		return c.warn(missing, "leave "+p.Traits().NodeListVariable+" as the scheduler set it")
	}
	if others := p.Job.OtherComponents; others > 0 {
		c.Found += ", in a part of a heterogeneous job"
		return c.warn("the job's other "+human.Count(others, "component"), "put jobmon inside a launch that spans them all")
	}
	if !p.NeedsRelay() {
		return c
	}
	if launchers, err := p.Scheduler().Launch(scheduler.Launch{Job: &p.Job, Env: env, Argv: func(string) []string { return nil }}); err == nil {
		c.Found += ", reached with " + launchers[0].Path
		return c
	}
	c.Found += ", and nothing to reach them with"
	return c.warn(missing, fmt.Sprintf("put %s on PATH", strings.Join(p.Traits().Launchers, " or ")))
}
