package probe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// gpus is all that is known of the job's GPUs, from every probe that has read them.
type gpus struct {
	assigned []gpumask.Mask
	masks    []gpumask.Mask // those that no probe has resolved yet
	known    []string
	// ofNode is true if these are all of the node's GPUs, or shared ones, which other jobs may use.
	ofNode bool
	rocm   bool

	latest []wire.GPU
	read   time.Time
	energy map[string]*energyMeter // by card
	health healthLog

	work exportedWork
}

func (g *gpus) assign(mask gpumask.Mask) {
	if slices.Contains(g.assigned, mask) {
		return
	}
	if g.assigned = append(g.assigned, mask); !mask.AdmitsNone() {
		g.masks = append(g.masks, mask)
	}
}

func (g *gpus) request(config *Config) *wire.Request {
	return &wire.Request{
		Source: schema.SourceGPU, Known: slices.Clone(g.known), Masks: slices.Clone(g.masks),
		Site: config.Site, Sysroot: config.Sysroot, Raw: config.raw,
	}
}

func (g *gpus) take(a Arrival, config *Config) {
	readings := a.reply.GPUs
	// A GPU that a new probe cannot find keeps its place, as lost.
	for i, before := range g.latest {
		if !slices.ContainsFunc(readings, func(r wire.GPU) bool { return r.UUID == before.UUID }) {
			readings = slices.Insert(readings, min(i, len(readings)), wire.GPU{GPUIdentity: before.GPUIdentity, Lost: true})
		}
	}
	if g.energy == nil {
		g.energy = map[string]*energyMeter{}
	}
	g.known = g.known[:0]
	for i := range readings {
		r := &readings[i]
		r.T, g.known = sampler.UnixSeconds(a.at), append(g.known, r.UUID)
		card := cmp.Or(r.ParentUUID, r.UUID)
		if g.energy[card] == nil {
			g.energy[card] = &energyMeter{maxGap: max(stale, 2*config.GPUInterval)}
		}
		r.EnergyJoules, r.EnergySource = g.energy[card].observe(r, a.at)
	}
	admitsAll := slices.ContainsFunc(a.masks, func(m gpumask.Mask) bool { return !m.Narrows() || !a.reply.ROCm && !m.ForCUDA().Narrows() })
	g.ofNode = g.ofNode || config.SharedGPU || admitsAll && !a.reply.Fenced && len(readings)*config.Nodes != config.BookedGPUs
	g.latest, g.read, g.rocm = readings, a.at, a.reply.ROCm
	g.resolved(a.masks)
}

func (g *gpus) resolved(masks []gpumask.Mask) {
	g.masks = slices.DeleteFunc(g.masks, func(m gpumask.Mask) bool { return slices.Contains(masks, m) })
}

// state describes the source after a reading. gaps is what the probe could not read.
func (g *gpus) state(gaps string, config *Config) schema.Source {
	if !slices.ContainsFunc(g.latest, func(r wire.GPU) bool { return !r.Lost }) {
		return schema.Source{Name: schema.SourceGPU, Status: schema.StatusFailed, Reason: "every GPU of the job is lost"}
	}
	state := schema.Source{Name: schema.SourceGPU, Status: schema.StatusOK, Scope: schema.ScopeJob, Reason: gaps}
	switch {
	case config.SharedGPU:
		state.Scope, state.Reason = schema.ScopeNode, human.Join("; ", "the job has only a part of each card, so the readings include other jobs", gaps)
	case g.ofNode:
		variable := "CUDA_VISIBLE_DEVICES"
		if g.rocm {
			variable = "ROCR_VISIBLE_DEVICES"
		}
		state.Scope, state.Reason = schema.ScopeNode, human.Join("; ", variable+" is not set, so these are all the node's GPUs", gaps)
	case config.Nodes == 1 && len(g.latest) < config.BookedGPUs:
		state.Reason = human.Join("; ", fmt.Sprintf("the logger can see only %d of the %d GPUs booked", len(g.latest), config.BookedGPUs), gaps)
	}
	return state
}

// Fill gives a sample that was taken at now the latest readings.
func (s *Set) Fill(sample *schema.Sample, now time.Time) {
	g := &s.gpus
	sample.GPUEnergyJoules = g.joules()
	if g.latest == nil || now.Sub(g.read) > stale {
		return
	}
	sample.GPUs, sample.GPUIsNodeScoped = make([]schema.GPU, len(g.latest)), g.ofNode
	for i, reading := range g.latest {
		r := reading.GPU
		if r.WorkSource == "" && !reading.Priming && !reading.Lost {
			g.work.fill(&r, now)
		}
		sample.GPUs[i] = r
		// The inherited arrays have no way to leave an element out.
		sample.GPUUtilization = append(sample.GPUUtilization, opt.Value(r.UtilPct))
		sample.GPUMemoryUsed = append(sample.GPUMemoryUsed, opt.Value(r.MemUsedBytes))
		sample.GPUMemoryTotal = append(sample.GPUMemoryTotal, opt.Value(r.MemTotalBytes))
		sample.GPUTemperature = append(sample.GPUTemperature, opt.Value(r.TempC))
		sample.GPUPower = append(sample.GPUPower, opt.Value(r.PowerWatts))
		sample.GPUPowerAvailable = append(sample.GPUPowerAvailable, r.PowerWatts != nil)
		sample.GPUIndices = append(sample.GPUIndices, r.Index)
	}
}

// joules returns the energy of all cards. It is a total, so it stays valid when readings stop.
func (g *gpus) joules() *float64 {
	var millijoules float64
	measured := false
	for _, meter := range g.energy {
		millijoules, measured = millijoules+math.Round(meter.millijoules), measured || meter.measured
	}
	if !measured {
		return nil
	}
	return new(millijoules / 1000)
}
