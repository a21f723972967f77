package advice

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
)

const (
	// A stage set the peak if it reached this share of it, and no other stage did.
	peakStageShare = 0.9
	// A stage left the cores idle if it has this share of their idle time, and another kept this many times as many busy.
	idleStageShare, busierStage = 0.5, 1.5
)

// stageNote names the phase or stage that a finding with the given code is about. It returns "" if none stands out.
func (j *job) stageNote(code string) string {
	if len(j.Attempts) > 1 { // the stages of one name may have had different bookings
		return ""
	}
	kind, stages := "stage", timeline.Stages(j.Merged)
	if len(j.Phases) > 1 { // the user's own names say more than a program's
		kind, stages = "phase", nil
		for _, p := range j.Phases {
			stages = append(stages, timeline.Group{Name: p.Name, DurationSec: p.DurationSec, CPUCoreSeconds: p.CPUCoreSeconds, MemoryBytes: p.MemWorkingPeakBytesMaxNode})
		}
	}
	stages = timeline.ByName(stages)
	switch code {
	case codeMemoryTight, codeMemoryOverbooked:
		return j.peakStage(kind, stages)
	case codeIdleCores, codeLowCPU:
		return j.idleStage(kind, stages)
	}
	return ""
}

func (j *job) peakStage(kind string, stages []timeline.Group) string {
	var highest timeline.Group
	var next uint64
	for _, s := range stages {
		if bytes := opt.Value(s.MemoryBytes); bytes > opt.Value(highest.MemoryBytes) {
			highest, next = s, opt.Value(highest.MemoryBytes)
		} else {
			next = max(next, bytes)
		}
	}
	least := peakStageShare * float64(j.memoryPeak())
	if next == 0 || highest.Name == schema.MixedStage || float64(*highest.MemoryBytes) < least || float64(next) >= least {
		return ""
	}
	return fmt.Sprintf("The %s %s set the peak; no other used more than %s.", kind, human.Text(highest.Name), human.Bytes(next))
}

func (j *job) idleStage(kind string, stages []timeline.Group) string {
	var cores, mostBusy, mostIdle float64
	for _, n := range j.nodes {
		cores += n.cores
	}
	var idlest timeline.Group
	for _, s := range stages {
		if busy := s.Cores(); busy != nil {
			if mostBusy = max(mostBusy, *busy); (cores-*busy)*s.DurationSec > mostIdle {
				idlest, mostIdle = s, (cores-*busy)*s.DurationSec
			}
		}
	}
	if mostIdle == 0 || idlest.Name == schema.MixedStage || mostIdle < idleStageShare*(cores*j.DurationSec-j.CPUCoreSeconds) || mostBusy < busierStage**idlest.Cores() {
		return ""
	}
	return fmt.Sprintf("The %s %s left the cores idle: it kept %s of %.0f busy for %s.",
		kind, human.Text(idlest.Name), cpus(*idlest.Cores()), cores, human.Seconds(idlest.DurationSec))
}
