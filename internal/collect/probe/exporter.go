package probe

import (
	"reflect"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// exportedWork is the GPUs' work according to a dcgm-exporter. The exporter refreshes its values only
// every 30 s by default, and does not say when. So a value is dated by the scrape in which it changed.
type exportedWork struct {
	byGPU   map[string]datedWork
	scraped time.Time
}

type datedWork struct {
	schema.GPUWork
	changed time.Time // zero for the first value, which may be from the job before
}

func (e *exportedWork) take(scraped map[string]schema.GPUWork, at time.Time) {
	all := make(map[string]datedWork, len(scraped))
	for uuid, work := range scraped {
		dated, known := e.byGPU[uuid]
		if known && !reflect.DeepEqual(work, dated.GPUWork) {
			dated.changed = at
		}
		dated.GPUWork = work
		all[uuid] = dated
	}
	e.byGPU, e.scraped = all, at
}

// fill gives a reading the card's work, unless that is too old. Only an idle card's stays the same for long.
func (e *exportedWork) fill(r *schema.GPU, now time.Time) {
	w := e.byGPU[r.UUID]
	switch {
	case now.Sub(w.changed) <= stale:
		r.GPUWork, r.WorkT = w.GPUWork, sampler.UnixSeconds(w.changed)
	case now.Sub(e.scraped) <= stale && opt.Or(r.UtilPct, 1) == 0 && opt.Value(w.SMActivePct)+opt.Value(w.TensorActivePct)+opt.Value(w.DRAMActivePct) == 0:
		r.GPUWork = w.GPUWork
	}
}
