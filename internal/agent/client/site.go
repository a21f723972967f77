package client

import (
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/daemon"
	"github.com/jobmon/jobmon/internal/agent/logger"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// epilogueStatusArg is where PBS's classic epilogue is given the exit status.
const epilogueStatusArg = 9

// HookFacts are what a PBS hook knows and a prologue's arguments do not tell.
type HookFacts struct {
	ExecHost, NodeName string
	Attempt            *int
}

// Prolog starts a site's logger. It reads no file of the job's, and waits for nothing.
func (c *Client) Prolog(args []string, hook HookFacts) {
	p, err := c.sitePlan(args)
	if err == nil {
		err = c.completeSitePlan(p, args, hook)
	}
	if err != nil {
		c.Warn("not measuring: %v", err)
		return
	}
	address := daemon.Address(p, control.Logger)
	listener, err := control.Listen(address)
	if errors.Is(err, control.ErrTaken) {
		conn, dialErr := control.Dial(address, os.Getuid())
		if dialErr == nil {
			conn.Close()
			return // the prologue has run already
		}
		// Someone is squatting there. The epilogue finds any address of the job.
		listener, err = control.Listen(control.For(p.Job.Scope(), control.Logger, time.Now().String()))
	}
	if err == nil {
		_, err = daemon.Spawn(p, listener, c.Env)
	}
	if err != nil {
		c.Warn("not measuring: cannot start a logger: %v", err)
	}
}

// sitePlan names the job: by PBS's arguments, else by the environment.
func (c *Client) sitePlan(args []string) (*config.Plan, error) {
	p, listErr := c.detect(config.Site)
	switch {
	case len(args) > 0:
		p.Job = scheduler.PBSJob(args[0])
	case p.Job.Scheduler() == scheduler.None:
		return nil, errors.New("there is no job: SLURM_JOB_ID is not set, and PBS's arguments were not passed")
	case listErr != nil:
		c.Warn("%v; each node will add itself to the manifest", listErr)
	}
	p.Job.Task, p.Job.Elsewhere = nil, false
	return p, nil
}

func (c *Client) completeSitePlan(p *config.Plan, args []string, hook HookFacts) error {
	if p.Dir == "" {
		return errors.New("give the output directory with --dir")
	}
	job := &p.Job
	p.Owner = &config.Owner{
		User: c.Env.Get("SLURM_JOB_USER"),
		UID:  id(c.Env.First("SLURM_JOB_UID", "SLURM_UID")), GID: id(c.Env.Get("SLURM_JOB_GID")),
	}
	if job.Scheduler() == scheduler.PBS {
		args = append(args, "", "", "")
		p.Owner = &config.Owner{User: args[1], Group: args[2]}
		job.NodeName, job.Lineage.Attempt = hook.NodeName, opt.Value(hook.Attempt)
		job.Booking.JobStart = new(sampler.UnixSeconds(time.Now()))
		if hook.ExecHost == "" && hook.NodeName == "" {
			job.NodeIndex = new(0) // the classic prologue runs on the first node only
		}
		if err := job.ReadExecHost(hook.ExecHost); err != nil {
			return err
		}
	}
	if p.Owner.User == "" && p.Owner.UID == nil {
		return errors.New("the job's user is unknown: SLURM_JOB_UID is not set, or PBS's second argument is missing")
	}
	job.Identity.UserID = p.Owner.User
	job.Apply(p.Overrides)
	return nil
}

func id(text string) *int {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return nil
	}
	return new(int(n))
}

// Epilog ends the job's loggers on this node, and waits for them. status may be nil.
func (c *Client) Epilog(args []string, status *int) {
	p, err := c.sitePlan(args)
	if err != nil {
		c.Warn("%v", err)
		return
	}
	if status == nil && len(args) > epilogueStatusArg {
		if n, err := strconv.Atoi(args[epilogueStatusArg]); err == nil {
			status = &n
		}
	}
	request := control.Request{Op: control.End, Host: config.Hostname(""), Attempt: p.Job.Lineage.Attempt, Exit: new(schema.ExitOf(status))}
	switch isPBS := p.Job.Scheduler() == scheduler.PBS; {
	case isPBS && status != nil:
		request.Exit = new(scheduler.PBSExit(*status))
	case !isPBS && status == nil:
		request.Exit = new(scheduler.SlurmExit(c.Env))
		request.Doubtful = request.Exit.ExitStatus != nil && *request.Exit.ExitStatus == 0
	}
	// Only root's listeners are spoken to: a user's could keep the node waiting.
	for _, address := range c.discover(p) {
		reply, _ := c.ask(address, request, logger.LongestEnd+time.Second)
		if reply.Declined {
			exit, err := p.Job.AskExit(c.Env)
			if err != nil {
				c.Warn("cannot tell a cancelled job from a completed one: %v", err)
			} else if exit.ExitStatus != nil {
				request.Exit = &exit
			}
			request.Doubtful = false
			reply, _ = c.ask(address, request, logger.LongestEnd+time.Second)
		}
		c.warnAll(reply.Problems)
	}
}
