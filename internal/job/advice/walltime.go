package advice

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeWalltime   = "walltime"
	nearLimitShare = 0.95
	looseShare     = 0.25
	// The next limit is this many times the time used; more if the job never ended.
	timeHeadroom, timedOutFactor = 1.5, 2
	minLimitSec                  = 600
	minTimeFreedSec              = 1800
)

func (j *job) timedOut() bool { return j.Outcome == schema.OutcomeTimeout }

func (j *job) nearTimeLimit() bool {
	return j.booked.walltimeSec > 0 && j.elapsed >= nearLimitShare*float64(j.booked.walltimeSec)
}

// wholeTime adds up the attempts: the last may have gone on from a checkpoint.
func (j *job) wholeTime() float64 {
	if j.SUInputs != nil {
		return max(j.SUInputs.WalltimeUsedSec, j.elapsed)
	}
	return j.elapsed
}

func walltimeSize(j *job) float64 {
	if j.Stall != nil {
		return -1
	}
	if j.timedOut() || j.nearTimeLimit() {
		return 1e12 + j.elapsed
	}
	return j.wholeTime()
}

// walltime: the limit was reached or nearly so, or was far more than the job took.
func walltime(p *plan, j *job) *finding {
	limit := float64(j.booked.walltimeSec)
	if limit == 0 || j.Stall != nil {
		return nil
	}
	ran := func(sec float64) string {
		return fmt.Sprintf("it ran for %s, %s of the %s booked", human.Seconds(sec), human.Percent(100*sec/limit), human.Seconds(limit))
	}
	if j.timedOut() || j.nearTimeLimit() {
		what, next := "The job came close to its time limit.", roundTime(timeHeadroom*j.elapsed)
		if j.timedOut() || j.killed() && !j.killedForMemory() {
			what, next = "The job ran out of time.", roundTime(timedOutFactor*limit)
			if !j.timedOut() && j.ExitStatus == nil {
				what = "The job ran out of time, or is about to."
			}
		}
		return &finding{
			message:  fmt.Sprintf("%s Ask for %s if the queue allows it; if not, save checkpoints.", what, formatLimit(next)),
			evidence: ran(j.elapsed), change: request{walltimeSec: next}, urgent: true,
		}
	}

	next := max(roundTime(timeHeadroom*j.wholeTime()*(1+p.next.slower)), minLimitSec, p.floor.walltimeSec)
	if p.whyNoSmaller(j) != "" || j.wholeTime() >= looseShare*limit || float64(next+minTimeFreedSec) > limit || j.whyKeepTime() != "" {
		return nil
	}
	var caution string
	if j.SUInputs == nil || j.SUInputs.WalltimeSource != schema.SourceScheduler {
		caution = "The job's start is unknown: add whatever it does outside the part measured."
	}
	return &finding{
		message: sentences(fmt.Sprintf("The time limit was far more than the job took. Ask for %s.", formatLimit(next)),
			"Unused time is not charged, but a shorter job may start sooner.", caution),
		evidence: ran(j.wholeTime()), change: request{walltimeSec: next}, smaller: true,
	}
}
