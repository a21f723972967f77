package config

import (
	"cmp"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

// ProbeConfig returns what to probe, once the job is booked. env is the logger's own.
func (p *Plan) ProbeConfig(env scheduler.Env) probe.Config {
	config := probe.Config{
		Endpoints: p.Endpoints, Withheld: p.Launch != nil && p.Launch.Withheld, Disabled: p.Disabled, Leads: p.Leads(), Env: env,
		Sysroot: p.Sysroot, Site: p.Role == Site,
		GPUInterval: cmp.Or(p.GPUInterval, max(probe.Every, p.Interval)),
		BookedGPUs:  opt.Value(p.Job.Booking.NGPUs), Nodes: max(len(p.Job.Nodes), 1), SharedGPU: p.Job.Booking.SharesGPU(),
	}
	switch mask, booked := known.GPUMask(env), p.Job.Booking.NGPUs; {
	case mask.Narrows():
		mask.Numbering = p.Job.GPUNumbering
		config.Mask = &mask
	case booked != nil && *booked == 0 && !p.Job.Booking.SharesGPU():
		config.NoGPU = "the job booked no GPU" // any that it can see are its neighbours'
	case p.Role == Site && !p.Traits().GPUsInHook:
		// Only the job's own processes are told.
	case p.Role == Site && p.Overrides.GPUs == nil:
		config.NoGPU = p.Traits().Title + " gave the job no GPU on this node"
	default:
		config.Mask = &mask
	}
	return config
}

// ProbeOptions returns what a command with this plan wants of a logger that another has started.
func (p *Plan) ProbeOptions(env scheduler.Env) *wire.ProbeOptions {
	return &wire.ProbeOptions{Endpoints: p.Endpoints, Mask: known.GPUMask(env)}
}
