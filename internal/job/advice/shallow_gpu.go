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

// shallowness is the evidence that a busy GPU did little; "" if there is none.
func shallowness(g *schema.GPUSummary) string {
	busy := opt.Value(g.UtilPctAvg)
	switch {
	case busy < busyGPUPct:
	case g.SMActivePctAvg != nil:
		if *g.SMActivePctAvg < shallowSMShare*busy {
			return fmt.Sprintf("its SMs were %s active", human.Percent(*g.SMActivePctAvg))
		}
	case g.PowerWattsAvg != nil && *g.PowerWattsAvg < shallowPowerShare*opt.Value(g.PowerLimitWatts):
		return fmt.Sprintf("it drew %.0f W of %.0f W", *g.PowerWattsAvg, *g.PowerLimitWatts)
	case g.PowerLimitWatts == nil && opt.Value(g.MemTotalBytes) >= largeCardBytes &&
		opt.Value(g.PowerWattsAvg) > 0 && *g.PowerWattsAvg < shallowPowerShare*largeCardWatts:
		return fmt.Sprintf("it drew %.0f W, which is little for a card of %s", *g.PowerWattsAvg, human.Bytes(*g.MemTotalBytes))
	}
	return ""
}

// shallowGPU: a GPU counts as busy whenever any kernel runs, however small, so it can be busy and do little.
func shallowGPU(_ *plan, j *job) *finding {
	var evidence string
	shallow := 0
	for _, g := range j.gpus() {
		if how := shallowness(g); how != "" {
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
