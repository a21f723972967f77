package config

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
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
	return p.readManifest(since, func(o *occupant) bool { return p.Role == Launched || o.isSurelyOwn(p.run()) })
}

// ReadAnyManifest is [Plan.ReadManifest] for a node that can wait no longer. It
// refuses only a manifest that is known to be another job's.
func (p *Plan) ReadAnyManifest() bool {
	return p.readManifest(time.Time{}, func(*occupant) bool { return true })
}

func (p *Plan) readManifest(since time.Time, trusts func(*occupant) bool) bool {
	o, spare, found := p.ownManifest()
	job, m := &p.Job, o.manifest
	if !found || m.Booking == nil || job.Lineage.Attempt != 0 && m.Attempt != job.Lineage.Attempt || !trusts(&o) {
		return false
	}
	// Where only a query tells the attempt, the manifest's age has to stand in for it.
	if info, err := os.Stat(filepath.Join(o.dir, o.file)); job.Lineage.Attempt == 0 && (err != nil || info.ModTime().Before(since)) {
		return false
	}
	p.Dir, p.settled = filepath.Join(p.Dir, spare), true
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
	own := p.run()
	isOwn := func(o *occupant) bool { return o.StartsWith(own) || o.isSurelyOwn(own) && !o.HasAnotherName(own) }
	if earlier := *p; p.Job.Lineage.Attempt != 0 && !p.DirNeedsQuery() && earlier.readManifest(time.Time{}, isOwn) &&
		earlier.Job.Booking.Source == schema.SourceScheduler {
		*p = earlier
		return nil
	}
	return p.Ask(env)
}
