package config

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// Ask completes the job from the scheduler, unless that has been disabled.
func (p *Plan) Ask(env scheduler.Env) error {
	if p.Disables(schema.SourceScheduler) {
		return nil
	}
	err := p.Scheduler().Ask(&p.Job, env, scheduler.AskTimeout)
	p.Job.Apply(p.Overrides)
	return err
}

// AskAgain repeats a query that failed with err, until the scheduler answers or ctx ends.
// It reports whether the plan now has the answer. The attempt keeps the number that the logs have.
func (p *Plan) AskAgain(ctx context.Context, env scheduler.Env, err error) bool {
	p.Job.Nodes = slices.Clone(p.Job.Nodes)
	for pause := timeout.QueryPause; !errors.Is(err, scheduler.ErrNoProgram) && pause <= timeout.LastQueryPause; pause *= 4 {
		wait := pause + rand.N(pause) // the jobs of an array must not ask together
		if pause == timeout.QueryPause && errors.Is(err, scheduler.ErrTimeout) {
			wait = 0 // it may only have needed longer
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(wait):
		}
		attempt := p.Job.Lineage.Attempt
		if err = p.Scheduler().Ask(&p.Job, env, timeout.LateQuery); err == nil {
			p.Job.Lineage.Attempt = attempt
			p.Job.Apply(p.Overrides)
			return ctx.Err() == nil
		}
	}
	return false
}

// ReadManifest completes the job from a manifest of this attempt that was written
// after since, and reports whether there is one. It is how one query serves
// every node, and every region of a script.
func (p *Plan) ReadManifest(since time.Time) bool {
	dir, name := p.Expand(p.Dir), manifest.Name(p.Job.Identity.JobID)
	job := &p.Job
	m, err := manifest.Read(os.DirFS(dir), name)
	if err != nil || m.Booking == nil || job.Lineage.Attempt != 0 && m.Attempt != job.Lineage.Attempt {
		return false
	}
	// Where only a query tells the attempt, the manifest's age has to stand in for it.
	if info, err := os.Stat(dir + "/" + name); job.Lineage.Attempt == 0 && (err != nil || info.ModTime().Before(since)) {
		return false
	}
	job.Identity, job.Lineage, job.Booking = m.Identity, m.Lineage, *m.Booking
	if job.Nodes == nil && job.Scheduler() != scheduler.None {
		for _, entry := range m.Files {
			job.Nodes = append(job.Nodes, scheduler.Node{Name: cmp.Or(entry.NodeName, entry.Hostname)})
		}
	}
	job.Nodes = slices.Clone(job.Nodes)
	for _, entry := range m.Files {
		if rank := entry.NodeRank; rank >= 0 && rank < len(job.Nodes) && entry.BookedCPUs != nil {
			job.Nodes[rank].CPUs = *entry.BookedCPUs
		}
	}
	job.Apply(p.Overrides)
	return true
}

// LoadBooking completes the job on the node that leads: from an earlier region's
// answer if there is one, else from the scheduler.
func (p *Plan) LoadBooking(env scheduler.Env) error {
	if earlier := *p; p.Job.Lineage.Attempt != 0 && !p.DirNeedsQuery() && earlier.ReadManifest(time.Time{}) &&
		earlier.Job.Booking.Source == schema.SourceScheduler {
		*p = earlier
		return nil
	}
	return p.Ask(env)
}
