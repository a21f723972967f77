package advice

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeShallowGPU = "shallow_gpu"
	busyGPUPct     = 60
	// Shallow is SMs active for less than this share of the busy time.
	shallowSMShare = 0.25
	// Where SMs are not measured, it is less than this share of the power limit.
	shallowPowerShare = 0.35
	// Where the limit is unknown, a card with this much memory is taken to have at least this one.
	largeCardBytes, largeCardWatts = 30 * gib, 250
)

// cardOf returns the GPU that has the power of g's card, and how much of that card the job kept busy.
func cardOf(g *schema.GPUSummary, all []*schema.GPUSummary) (powered *schema.GPUSummary, busyShare float64) {
	if g.ParentUUID == "" {
		return g, 1
	}
	powered = g
	for _, part := range all {
		if part.ParentUUID != g.ParentUUID || part.Hostname != g.Hostname {
			continue
		}
		if part.PowerWattsAvg != nil {
			powered = part
		}
		if opt.Value(part.UtilPctAvg) >= busyGPUPct {
			busyShare += part.CardShare
		}
	}
	return powered, busyShare
}

// shallowness is the evidence that a busy GPU, one of all, did little; "" if there is none.
func shallowness(g *schema.GPUSummary, all []*schema.GPUSummary) string {
	busy := opt.Value(g.UtilPctAvg)
	card, share := cardOf(g, all)
	switch {
	case busy < busyGPUPct:
	case g.SMActivePctAvg != nil:
		if *g.SMActivePctAvg < shallowSMShare*busy {
			return fmt.Sprintf("its SMs were %s active", human.Percent(*g.SMActivePctAvg))
		}
	case card.PowerWattsAvg != nil && *card.PowerWattsAvg < shallowPowerShare*share*opt.Value(card.PowerLimitWatts):
		return fmt.Sprintf("it drew %.0f W of %.0f W", *card.PowerWattsAvg, *card.PowerLimitWatts)
	case g.PowerLimitWatts == nil && g.ParentUUID == "" && opt.Value(g.MemTotalBytes) >= largeCardBytes &&
		opt.Value(g.PowerWattsAvg) > 0 && *g.PowerWattsAvg < shallowPowerShare*largeCardWatts:
		return fmt.Sprintf("it drew %.0f W, which is little for a card of %s", *g.PowerWattsAvg, human.Bytes(*g.MemTotalBytes))
	}
	return ""
}

// shallowGPU: a GPU counts as busy whenever any kernel runs, however small, so it can be busy and do little.
func shallowGPU(_ *plan, j *job) *finding {
	var evidence string
	shallow := 0
	all := j.gpus()
	for _, g := range all {
		if how := shallowness(g, all); how != "" {
			if shallow++; shallow == 1 {
				evidence = fmt.Sprintf("%s was %s busy, but %s", gpuName(g), human.Percent(*g.UtilPctAvg), how)
			}
		}
	}
	if !j.observed() || shallow == 0 {
		return nil
	}
	return &finding{
		message: fmt.Sprintf("%d of %s looked busy but did little: the kernels are too small to fill the card, or wait on each other. "+
			"Try larger batches, several runs on one GPU, or a smaller GPU.", shallow, human.Count(len(j.gpus()), "GPU")),
		evidence: evidence, waste: (1 - shallowSMShare) * float64(shallow) / float64(len(j.gpus())),
	}
}
