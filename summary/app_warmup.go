package summary

import (
	"cmp"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const vLLMTrigger = "vllm:time_to_first_token_seconds_count"

// warmup watches the trigger counter, summed over its labels.
type warmup struct {
	counter string
	chosen  bool // by the user
	skip    float64

	present     bool // in this segment
	everPresent bool
	risen       float64 // in this life
	over        bool    // this life has its baseline
}

func (w *warmup) configure(o *Options) {
	w.counter, w.chosen, w.skip = cmp.Or(o.WarmupCounter, vLLMTrigger), o.WarmupCounter != "", opt.Or(o.WarmupSkip, 1)
}

// isTrigger takes a colon for an underscore, and a name with or without its suffix.
func (w *warmup) isTrigger(id *schema.SeriesIdentity) bool {
	suffix := "_total"
	if id.Type == schema.MetricHistogram {
		suffix = "_count"
	}
	name, wanted := strings.TrimSuffix(id.Name, suffix), strings.TrimSuffix(w.counter, suffix)
	return len(name) == len(wanted) && strings.ReplaceAll(name, ":", "_") == strings.ReplaceAll(wanted, ":", "_")
}

// rise returns how far one scrape has seen the trigger rise in the current life.
// A series that is new to us, or that fell, began at zero while we watched.
func (w *warmup) rise(readings []appReading, watching, restarted bool) (rise float64, present bool) {
	for _, r := range readings {
		if !w.isTrigger(&r.id) {
			continue
		}
		present = true
		switch now := levelOf(r.now); {
		case !watching:
		case !r.alive || now < r.level:
			rise += now
		case !restarted:
			rise += now - r.level
		}
	}
	return rise, present
}

func (w *warmup) advance(rise float64, present bool) {
	w.present, w.everPresent = w.present || present, w.everPresent || present
	w.risen += rise
	w.over = w.over || !w.present || w.risen >= w.skip
}
