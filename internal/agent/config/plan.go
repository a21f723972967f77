// Package config defines what a logger is started with: the user's settings, the
// job, and the logger's role in it. A Plan is passed between processes as JSON.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

// Settings are the flags of the commands that measure.
type Settings struct {
	Dir          string        // absolute; may hold placeholders
	LogName      string        // with {host}; empty for the usual name
	Interval     time.Duration // 0 is automatic
	GPUInterval  time.Duration // likewise
	SummaryEvery time.Duration
	Disabled     []string
	CgroupDir    string
	Sysroot      string
	SingleNode   bool
	NoMerge      bool
	Overrides    scheduler.Overrides
	Endpoints    wire.Endpoints
}

// Role is why a process was started, which decides when it ends.
type Role string

// The roles.
const (
	Local    Role = "local"    // by run or start, for this node; it ends when they do
	Relay    Role = "relay"    // by run or start, to start and stop a logger on each node
	Launched Role = "launched" // by a relay, through the scheduler
	Site     Role = "site"     // by a prologue; the epilogue ends it
	ByHand   Role = "by-hand"  // as "jobmon node"; TERM ends it
)

// Plan is everything that a logger or a relay needs.
type Plan struct {
	Role Role
	Settings
	Job     scheduler.Job
	Host    string
	TreePID int
	// Wrapped is true under "jobmon run", which always says when it is done.
	Wrapped bool
	// Attached is true under "jobmon attach", whose relay is outside the job.
	Attached bool
	Owner    *scheduler.Owner // of a Site's job
	Launch   *Launch          // of a Launched logger

	settled bool // Dir is known to hold no other job with this id
}

// Launch tells a launched logger where its relay is.
type Launch struct {
	Orders    string // the file, beside the manifest
	RelayHost string
	RelayPID  int
	Umask     int
	// Withheld is true if the endpoints come as an order, since any user can read a plan in ps.
	Withheld bool
}

// Hostname returns the kernel's host name, up to the first dot.
func Hostname(sysroot string) string {
	name, _ := os.Hostname() // "unknown" stands for a failure
	if sysroot != "" {
		if text, err := os.ReadFile(filepath.Join(sysroot, "proc/sys/kernel/hostname")); err == nil {
			name = strings.TrimSpace(string(text))
		}
	}
	return cmp.Or(scheduler.Short(name), "unknown")
}

// Disables reports whether a source has been left out.
func (s *Settings) Disables(source string) bool { return slices.Contains(s.Disabled, source) }

// NeedsRelay reports whether run or start has other nodes to reach.
func (p *Plan) NeedsRelay() bool {
	nodes := len(p.Job.Nodes)
	return p.Attached || !p.SingleNode && p.Job.Task == nil && (nodes > 1 || nodes == 1 && p.Job.Rank(p.Host) < 0)
}

// Leads reports whether this node is the one that asks the scheduler, publishes
// the manifest and merges: the first of those that were started together.
func (p *Plan) Leads() bool {
	rank := p.Job.Rank(p.Host)
	switch task := p.Job.Task; {
	case p.Job.Nodes == nil:
		return task == nil && p.Role != Site || p.Job.NodeIndex == nil || *p.Job.NodeIndex == 0
	case p.Role == Local && (task == nil || len(task.Nodes) == 1 || p.SingleNode && task.Rank == "0"):
		return true
	case p.Role == Local && len(task.Nodes) > 0 && rank >= 0:
		return p.Job.Nodes[rank].Name == task.Nodes[0]
	}
	return rank == 0
}

// Scheduler returns the job's scheduler.
func (p *Plan) Scheduler() scheduler.Scheduler { return known.Named(p.Job.Scheduler()) }

// Traits returns the fixed facts of the job's scheduler.
func (p *Plan) Traits() scheduler.Traits { return p.Scheduler().Traits() }

// Grace is how long the job has between the scheduler's TERM and the merge.
func (p *Plan) Grace() time.Duration { return p.Traits().Grace }

// JobVariable returns the "NAME=value" that all the job's processes carry, or "".
func (p *Plan) JobVariable() string {
	if name := p.Traits().JobVariable; name != "" {
		return name + "=" + p.Job.ID
	}
	return ""
}

// SamplerConfig returns what to measure, for a job of the user uid.
func (p *Plan) SamplerConfig(uid int) sampler.Config {
	config := sampler.Config{
		Sysroot: p.Sysroot, CgroupDir: p.CgroupDir, Disabled: p.Disabled, Outside: p.Role == Site, Owner: uid, Scheduler: p.Traits(),
		Job: cgroup.Job{ID: cmp.Or(p.Job.ID, p.Job.Identity.JobID), SLUID: p.Job.SLUID, Node: cmp.Or(p.Job.NodeName, p.Host)},
	}
	if p.Role != Local {
		config.Variable = p.JobVariable()
	}
	return config
}
