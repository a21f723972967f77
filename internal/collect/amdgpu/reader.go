// Package amdgpu reads AMD GPUs from sysfs, with no vendor library. It answers the same requests as the
// probe's reader of NVML, with raw values. Any read can block while a card is being reset, so call it
// from a goroutine that can be abandoned.
package amdgpu

import (
	"path/filepath"
	"slices"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

// A Reader reads the job's GPUs. Its zero value is ready to use.
type Reader struct {
	root           string
	gpus           []*gpu
	listed, fenced bool
	gaps           wire.Gaps
	buffer         kernelfile.Buffer

	// These are of the reading that is being taken.
	readings int
	request  wire.Request
	raw      []wire.RawValue
}

// Read takes one reading.
func (r *Reader) Read(request wire.Request) wire.Reply {
	r.readings, r.request = r.readings+1, request
	if !r.listed {
		r.root = filepath.Join("/", request.Sysroot)
		r.list(request.Site)
	}
	chosen := r.choose()
	if chosen == nil {
		return r.noneChosen()
	}
	reply, changed := wire.Reply{Status: schema.StatusOK, Fenced: r.fenced, ROCm: true, GPUs: make([]wire.GPU, len(chosen))}, false
	for i, g := range chosen {
		r.raw = nil
		reading := r.read(g, !slices.ContainsFunc(chosen[:i], func(other *gpu) bool { return other.powered == g.powered }))
		reading.Bus, reading.Raw = g.Bus, r.raw
		reply.GPUs[i], changed, g.wasLost = reading, changed || reading.Lost != g.wasLost, reading.Lost
	}
	if request.Health || changed {
		for i, g := range chosen {
			reply.Health = append(reply.Health, r.health(g, !slices.ContainsFunc(chosen[:i], func(other *gpu) bool { return other.card == g.card })))
		}
	}
	reply.Reason = r.gaps.String()
	return reply
}

// Close releases the files.
func (r *Reader) Close() {
	for _, g := range r.gpus {
		g.card.close()
		g.powered.close()
	}
}

// choose adds the GPUs of the request to the job's, and returns them all.
func (r *Reader) choose() (chosen []*gpu) {
	for _, mask := range r.request.Masks {
		units := make([]gpumask.Unit, len(r.gpus))
		for i, g := range r.gpus {
			units[i] = g.Unit
		}
		for _, i := range mask.PickROCm(units) {
			r.gpus[i].chosen = true
		}
	}
	for _, g := range r.gpus {
		if g.chosen = g.chosen || slices.Contains(r.request.Known, g.identity.UUID); g.chosen {
			chosen = append(chosen, g)
		}
	}
	return chosen
}

func (r *Reader) noneChosen() wire.Reply {
	reply := wire.Reply{Status: schema.StatusUnavailable, Final: true, ROCm: true}
	switch {
	case len(r.request.Known) > 0:
		reply.Status = schema.StatusOK // the logger finds them missing
	case len(r.gpus) == 0:
		reply.Reason = "the node has AMD GPUs, but this process may use none of their files in /dev/dri"
	default:
		reply.Reason = gpumask.WhyNone(r.request.Masks, "ROCR_, HIP_ or CUDA_VISIBLE_DEVICES", len(r.gpus))
	}
	return reply
}

func (r *Reader) noteRaw(key, from, value string) {
	if r.request.Raw {
		r.raw = append(r.raw, wire.RawValue{Key: key, From: from, Value: value})
	}
}
