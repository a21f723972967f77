package advice

import (
	"cmp"
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

const codeMemoryGrowth = "memory_growth"

// killedByGrowth is true if a steady climb filled the memory, so that more of it may only postpone the kill.
func (j *job) killedByGrowth() bool {
	g := j.MemoryGrowth
	return g != nil && j.killedForMemory() && (g.Killed || j.OOMKills == nil)
}

func growthSize(j *job) float64 {
	switch {
	case j.MemoryGrowth == nil:
		return -1
	case j.killedByGrowth():
		return 1e15 + j.MemoryGrowth.BytesPerSec
	}
	return j.MemoryGrowth.BytesPerSec
}

// memoryGrowth: memory climbed steadily, and did not level off.
func memoryGrowth(_ *plan, j *job) *finding {
	g := j.MemoryGrowth
	if g == nil {
		return nil
	}
	whose := "Memory"
	if g.Program != "" {
		whose = "The memory of " + g.Program
	}
	evidence := fmt.Sprintf("it rose from %s to %s in %s", human.Bytes(g.StartBytes), human.Bytes(g.EndBytes), human.Seconds(g.End-g.Start))
	if j.booked.nodes > 1 {
		evidence += " on " + g.Hostname
	}
	if g.Nodes > 1 {
		evidence += ", and climbed on " + human.Count(g.Nodes-1, "more node")
	}
	outlook := "A longer run would need more."
	if j.killedByGrowth() {
		outlook = "More memory may only delay the kill."
	}
	return &finding{
		message: sentences(fmt.Sprintf("%s grew steadily, by %s, and did not level off.", whose, spellRate(g)), cmp.Or(j.forecast(g), outlook),
			"Unless it was only reading its input, look for a leak, or for results that are kept when they could be written out."),
		evidence: evidence, urgent: true,
	}
}

func spellRate(g *schema.MemoryGrowth) string {
	if g.End-g.Start < 3600 {
		return human.Bytes(uint64(60*g.BytesPerSec)) + " a minute"
	}
	return human.Bytes(uint64(3600*g.BytesPerSec)) + " an hour"
}

// forecast says when a running job will fill its memory, if that is before its time limit.
func (j *job) forecast(g *schema.MemoryGrowth) string {
	if j.Outcome != schema.OutcomeRunning || g.LimitAt == nil || len(j.Attempts) == 0 {
		return ""
	}
	inSec := max(*g.LimitAt-j.Attempts[len(j.Attempts)-1].End, 0)
	text := fmt.Sprintf("At this rate it will reach the memory limit in %s, at %s", human.Seconds(inSec), j.clockTime(*g.LimitAt))
	switch leftSec := float64(j.booked.walltimeSec) - j.elapsed; {
	case j.booked.walltimeSec == 0:
		return text + "."
	case inSec < leftSec:
		return text + ", which is " + human.Seconds(leftSec-inSec) + " before the time limit."
	}
	return "At this rate the memory will last until the time limit."
}
