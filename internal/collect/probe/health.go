package probe

import (
	"reflect"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// healthEvery is a little under 30 s, so that a reading that comes early still counts.
const healthEvery = 29 * time.Second

// healthLog takes the baseline off the GPUs' error counts, and decides when they are logged.
type healthLog struct {
	counts map[string]*errorCounts // by GPU
	last   []schema.GPUHealth
	logged time.Time
}

type errorCounts struct{ ecc, pcie, nvlink errorCount }

type errorCount struct {
	total, last uint64
	known       bool
}

// observe treats a decrease as a reset. With fromZero, the value after a reset is added to the total.
func (c *errorCount) observe(count *uint64, fromZero bool) *uint64 {
	switch {
	case count == nil:
		return nil
	case c.known && *count >= c.last:
		c.total += *count - c.last
	case c.known && fromZero:
		c.total += *count
	}
	c.last, c.known = *count, true
	return new(c.total)
}

// report returns nil if there is nothing to log.
func (h *healthLog) report(a Arrival, gpus []wire.GPU, last bool) *schema.GPUHealthReport {
	if a.reply.Health == nil && (a.reply.Status != schema.StatusOK || !a.reply.Final) {
		return nil
	}
	if h.counts == nil {
		h.counts = map[string]*errorCounts{}
	}
	all := make([]schema.GPUHealth, len(gpus))
	for i, gpu := range gpus {
		health := schema.GPUHealth{UUID: gpu.UUID}
		if j := slices.IndexFunc(a.reply.Health, func(h schema.GPUHealth) bool { return h.UUID == gpu.UUID }); j >= 0 {
			health = a.reply.Health[j]
		}
		if h.counts[gpu.UUID] == nil {
			h.counts[gpu.UUID] = &errorCounts{}
		}
		c := h.counts[gpu.UUID]
		health.ECCUncorrected, health.PCIeReplays = c.ecc.observe(health.ECCUncorrected, true), c.pcie.observe(health.PCIeReplays, true)
		health.NVLinkErrors = c.nvlink.observe(health.NVLinkErrors, false) // a sum, which also falls if a new probe finds a link down
		health.Lost = gpu.Lost
		all[i] = health
	}
	if !last && a.at.Sub(h.logged) < healthEvery && reflect.DeepEqual(all, h.last) {
		return nil
	}
	h.last, h.logged = all, a.at
	return &schema.GPUHealthReport{Event: schema.EventGPUHealth, T: sampler.UnixSeconds(a.at), GPUs: all}
}
