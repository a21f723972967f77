package advice_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

// twoStages runs bwa for a quarter of the hour, and then samtools.
func twoStages(first, second synth.Load) option {
	return func(s *scene) {
		stage := func(name string, seconds float64, l synth.Load) schema.Stage {
			return schema.Stage{Name: name, Count: 1, Nodes: 1,
				DurationSec: seconds, CPUCoreSeconds: new(16 * l.CPU * seconds), MemWorkingPeakBytesMaxNode: new(uint64(64 * gib * l.Memory))}
		}
		s.Shape = func(_ int, at time.Duration, l *synth.Load) {
			if *l = second; at <= 15*time.Minute {
				*l = first
			}
		}
		s.changes = append(s.changes, func(m *schema.Merged) {
			m.Stages = []schema.Stage{stage("bwa", 900, first), stage("samtools", 2700, second)}
		})
	}
}

func TestAJobWithMarksIsToldItsIdlePhase(t *testing.T) {
	marked := merged(func(m *schema.Merged) {
		m.Phases = []schema.Phase{{Name: "solve", DurationSec: 900, CPUCoreSeconds: new(16 * 900.0)}, {Name: "report", DurationSec: 2700, CPUCoreSeconds: new(2700.0)}}
	})
	all := advice.For(newScene(cores(1), fullFor(15*time.Minute), marked).loadJob(t))
	if wantAdvice(t, all, "low_cpu | The phase report left the cores idle"); strings.Contains(all[0].Message, "jobmon mark") {
		t.Errorf("it has marks, and is told: %s", all[0].Message)
	}
}

func TestAdviceNamesTheStageThatStandsOut(t *testing.T) {
	for wanted, loads := range map[string][2]synth.Load{
		"The stage bwa set the peak; no other used more than 16 GiB.":              {{CPU: 0.9, Memory: 0.95}, {CPU: 0.9, Memory: 0.25}},
		"The stage samtools left the cores idle: it kept 2 of 16 busy for 45m00s.": {{CPU: 1, Memory: 0.7}, {CPU: 0.125, Memory: 0.7}},
		"": {{CPU: 0.25, Memory: 0.95}, {CPU: 0.25, Memory: 0.94}},
	} {
		all := advice.For(newScene(twoStages(loads[0], loads[1])).loadJob(t))
		var text string
		for _, a := range all {
			text += a.Message + "\n"
		}
		if len(all) == 0 || !strings.Contains(text, wanted) || wanted == "" && strings.Contains(text, "The stage") {
			t.Errorf("got %q, want %q", text, wanted)
		}
	}
}
