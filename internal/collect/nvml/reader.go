//go:build cgo

package nvml

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

// Support says what this build can do.
const Support = "NVIDIA GPUs through NVML"

// A Reader reads the job's GPUs. It starts NVML once, which can take seconds.
type Reader struct {
	*driver
	devices []*device
	fenced  bool
	events  nvml.EventSet
}

// Read takes one reading.
func (r *Reader) Read(request wire.Request) wire.Reply {
	if r.driver == nil {
		if failure := r.open(request); failure.Final {
			return failure
		}
	}
	r.wantsRaw = request.Raw
	r.choose(request)
	reply := wire.Reply{Status: schema.StatusOK, Fenced: r.fenced}
	var read []*device
	changed := false
	for _, d := range r.devices {
		if !d.chosen {
			continue
		}
		gpu := d.read(d.representsCard(read))
		if d.fatal != nvml.SUCCESS && !gpu.Lost {
			return finalReply(schema.StatusFailed, explain(d.fatal))
		}
		changed, d.wasLost = changed || gpu.Lost != d.wasLost, gpu.Lost
		read, reply.GPUs = append(read, d), append(reply.GPUs, gpu)
	}
	if read == nil {
		return r.noneChosen(request)
	}
	reply.XIDs = r.takeXIDs(read)
	if request.Health || changed || reply.XIDs != nil {
		for i, d := range read {
			reply.Health = append(reply.Health, d.health(d.representsCard(read[:i])))
		}
	}
	reply.Reason = r.gaps.String()
	return reply
}

func (r *Reader) open(request wire.Request) wire.Reply {
	if request.Site {
		r.devices = listUnopened(request.Sysroot)
	}
	driver, failure := openDriver(r.devices != nil)
	if driver == nil {
		return failure
	}
	if r.devices == nil {
		var answer nvml.Return
		if r.devices, r.fenced, answer = driver.list(request.Sysroot); answer != nvml.SUCCESS {
			return finalReply(schema.StatusFailed, "the GPUs cannot be counted: "+explain(answer))
		}
	}
	r.driver = driver
	return wire.Reply{}
}

func (r *Reader) choose(request wire.Request) {
	// Only an open card tells its MIG instances, which the scheduler numbers.
	r.openWhere(func(d *device) bool { return d.hasInstances || slices.Contains(request.Known, d.UUID) })
	for _, d := range r.devices {
		if !d.chosen && slices.Contains(request.Known, d.UUID) {
			r.startReading(d)
		}
	}
	for _, mask := range request.Masks {
		r.openWhere(func(d *device) bool { return d.UUID == "" && mask.NamesUUID() })
		picked := r.pick(mask)
		for ; slices.ContainsFunc(picked, func(d *device) bool { return d.unopened }); picked = r.pick(mask) {
			r.openWhere(func(d *device) bool { return slices.Contains(picked, d) }) // it may turn out to be in MIG mode
		}
		for _, d := range picked {
			if d.UUID == "" {
				r.gaps.Note(fmt.Sprintf("GPU %d", d.identity.Index), explain(d.fatal))
			} else if !d.chosen {
				r.startReading(d)
			}
		}
	}
}

func (r *Reader) pick(mask gpumask.Mask) (picked []*device) {
	units := make([]gpumask.Unit, len(r.devices))
	for i, d := range r.devices {
		units[i] = d.Unit
	}
	for _, i := range mask.Pick(units) {
		picked = append(picked, r.devices[i])
	}
	return picked
}

func (r *Reader) startReading(d *device) {
	if !slices.ContainsFunc(r.devices, func(other *device) bool { return other.chosen && other.Card == d.Card }) {
		r.watchXIDs(d)
	}
	d.chosen = true
	d.openProfile()
}

// representsCard reports whether d reports the values that must be counted once for each card.
func (d *device) representsCard(before []*device) bool {
	return len(before) == 0 || before[len(before)-1].Card != d.Card
}

func (r *Reader) noneChosen(request wire.Request) wire.Reply {
	why := "the driver shows the job no GPU"
	switch {
	case len(request.Known) > 0:
		return wire.Reply{Status: schema.StatusOK, Final: true} // the logger finds them missing
	case slices.ContainsFunc(r.devices, func(d *device) bool { return d.UUID == "" && !d.unopened }):
		return finalReply(schema.StatusFailed, cmp.Or(r.gaps.String(), "a GPU is lost, and no other is the job's"))
	case len(r.devices) > 0:
		why = gpumask.WhyNone(request.Masks, "CUDA_VISIBLE_DEVICES", len(r.devices))
	}
	if gaps := r.gaps.String(); gaps != "" {
		why += "; " + gaps
	}
	return finalReply(schema.StatusUnavailable, why)
}
