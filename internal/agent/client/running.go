package client

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/daemon"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

// Attach starts measuring a running job from outside it. It leaves a relay
// here, which lasts as long as the job.
func (c *Client) Attach(id string) error {
	env, err := jobEnv(id, c.Env)
	if err != nil {
		return err
	}
	c.Env = env
	p, err := c.Plan()
	if err != nil {
		return err
	}
	p.Attached, p.Job.Elsewhere = true, true
	if conn, err := control.Dial(daemon.Address(p, control.Relay), os.Getuid()); err == nil {
		conn.Close()
		c.say(fmt.Sprintf("job %s is already being measured in %s", p.Job.ID, p.Dir))
		return nil
	}
	// Once the loggers have started, the relay no longer ends with this process.
	l, err := c.connect(p, control.Request{Op: control.Start, Root: &sampler.Root{PID: os.Getpid()}})
	if err != nil {
		return err
	}
	if l.Close(); l.manifest == "" {
		return fmt.Errorf("job %s is not being measured", p.Job.ID)
	}
	if !c.Quiet {
		c.say(fmt.Sprintf("measuring job %s until it ends; follow it with: jobsum --watch %s", p.Job.ID, human.ShellWord(l.manifest)))
	}
	return nil
}

// jobEnv goes by the programs that are here, since a login node has no job's variables. It may have those of two schedulers.
func jobEnv(id string, env scheduler.Env) (scheduler.Env, error) {
	var refusal error
	var absentOnes []string
	for _, s := range known.All() {
		traits := s.Traits()
		attacher, canAttach := s.(scheduler.Attacher)
		switch _, absent := env.Program(traits.QueryProgram); {
		case absent != nil && canAttach:
			absentOnes = append(absentOnes, fmt.Sprintf("attach needs %s, and %v.", traits.Title, absent))
		case absent != nil:
			absentOnes = append(absentOnes, traits.InsteadOfAttach)
		case canAttach:
			inJob, err := attacher.JobEnv(id, os.Getuid(), env)
			if refusal = err; !errors.Is(err, scheduler.ErrNotAnID) {
				return inJob, err
			}
		case traits.InsteadOfAttach != "":
			return nil, errors.New(human.Join(". ", fmt.Sprint(cmp.Or[any](refusal, "")), traits.InsteadOfAttach))
		}
	}
	return nil, cmp.Or(refusal, errors.New(human.Join(" ", absentOnes...)))
}
