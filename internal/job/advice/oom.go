package advice

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeOOM = "oom"
	// What the job would have needed is unknown, so the step is large.
	oomFactor     = 2
	sigkillStatus = 128 + 9
)

// killedForMemory ignores a kill in an earlier attempt, if a later attempt with more memory succeeded.
func (j *job) killedForMemory() bool {
	if j.OOMKills == nil { // no count of kills: the kernel's signal, with memory full, is the next best sign
		_, full := j.fullest((*node).peak)
		return opt.Value(j.ExitStatus) == sigkillStatus && full > tightShare && !j.timedOut() && !j.nearTimeLimit()
	}
	if *j.OOMKills == 0 {
		return false
	}
	return len(j.Attempts) < 2 || j.ExitStatus == nil || *j.ExitStatus != 0 ||
		opt.Value(j.Attempts[len(j.Attempts)-1].SUInputs.MemBytes) <= opt.Value(j.Attempts[0].SUInputs.MemBytes)
}

func oomSize(j *job) float64 {
	if !j.killedForMemory() {
		return -1
	}
	return float64(j.booked.memBytes)
}

// oom: the kernel killed a process for lack of memory.
func oom(_ *plan, j *job) *finding {
	if !j.killedForMemory() {
		return nil
	}
	change, ask := j.moreMemory(oomFactor)
	unknown := "Only a run that finishes can show how much it needs."
	if j.killedByGrowth() {
		change, ask, unknown = request{}, "", "Its memory was still growing, so find out why before you ask for more: that helps a job that was reading its input, but not one that leaks."
	}
	if j.OOMKills == nil {
		n, _ := j.fullest((*node).peak)
		return &finding{
			message:  sentences("The job probably ran out of memory.", ask, unknown),
			evidence: "it ended on SIGKILL, and " + j.peakEvidence(n, n.peak()), change: change, urgent: true,
		}
	}
	evidence := human.Join(" on ", human.Count(*j.OOMKills, "OOM kill"), hostsOf(j.nodes, func(n *node) bool { return opt.Value(n.OOMKills) > 0 }))
	if limit := j.limit(highest(j.nodes, func(n *node) float64 { return float64(opt.Value(n.OOMKills)) })); limit > 0 {
		evidence += fmt.Sprintf(", with a limit of %s", human.Bytes(limit))
	}
	return &finding{message: sentences("The job ran out of memory.", j.victims(), ask, unknown), evidence: evidence, change: change, urgent: true}
}

// victims names the programs that were killed, where the logs tell.
func (j *job) victims() string {
	var names []string
	for _, w := range j.Warnings {
		if w.Kind == schema.WarningOOM && w.Subject != "" && !slices.Contains(names, w.Subject) {
			names = append(names, w.Subject)
		}
	}
	if names == nil {
		return ""
	}
	return "The kernel most likely killed " + human.List(names) + "."
}
