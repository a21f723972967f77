package tables

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
)

// mostReasons bounds the kinds of failure that are told apart on the screen.
const mostReasons = 5

// arrayPage is an array that is being drawn.
type arrayPage struct{ array.Summary }

// Array puts an array on a page.
func Array(page *text.Page, summary array.Summary) {
	s := arrayPage{summary}
	name := ""
	if s.JobName != schema.Unknown {
		name = " (" + s.JobName + ")"
	}
	page.Heading(fmt.Sprintf("Array %s%s: %s", s.ArrayJobID, name, s.outcomes()))
	var facts []string
	for _, fact := range [][2]string{{"user", s.UserID}, {"project", s.Project}, {"queue", s.Queue}} {
		if fact[1] != schema.Unknown {
			facts = append(facts, fact[0]+" "+fact[1])
		}
	}
	page.Line(strings.Join(facts, ", "))
	page.Blank()
	s.drawSpread(page)
	page.Blank()

	page.Section("Failed", s.failures()...)
	page.Section("Running", s.indicesWith(schema.OutcomeRunning))
	page.Section("Unknown", s.indicesWith(schema.OutcomeUnknown))
	if s.Spread.CPUBookingUsedPct != nil {
		used := human.CoreTime(s.CPUCoreHours*3600) + " used"
		if s.ReservedCoreHours != nil {
			used += ", of " + human.CoreTime(*s.ReservedCoreHours*3600) + " reserved"
		}
		page.Section("CPU", used)
	}
	page.Cost(s.Cost, s.CostUnknown)
	page.Advice(s.Advice)
	page.Blank()
	page.Line("One task: jobsum show " + human.ShellWord(s.taskName(s.Tasks[0])))
}

// taskName avoids Slurm's job ids, one of which stands for the whole array.
func (s arrayPage) taskName(t array.Task) string {
	if strings.Contains(t.JobID, "[") {
		return t.JobID
	}
	return fmt.Sprintf("%s_%d", s.ArrayJobID, t.ArrayIndex)
}

func (s arrayPage) outcomes() string {
	parts := []string{human.Count(s.NumTasks, "task") + " found"}
	for _, o := range slices.Backward(outcome.All()) {
		if n := s.Outcomes[o]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", outcome.Word(o)))
		}
	}
	return strings.Join(parts, ", ")
}

func (s arrayPage) drawSpread(page *text.Page) {
	memory := "Memory peak"
	if s.MemIncludesCache {
		memory = "Memory, with cache"
	}
	var rows [][]string
	for _, row := range []struct {
		label  string
		spread *array.Spread
		spell  func(float64) string
	}{
		{"Time", s.Spread.DurationSec, human.Seconds},
		{"CPU used", s.Spread.CPUBookingUsedPct, human.Percent},
		{memory, s.Spread.MemPeakBytesMaxNode, func(x float64) string { return human.Bytes(uint64(x)) }},
		{"GPU busy", s.Spread.GPUUtilPctAvg, human.Percent},
		{"Cost", s.Spread.SU, billing.SU},
	} {
		if x := row.spread; x != nil {
			rows = append(rows, []string{row.label, row.spell(x.Min), row.spell(x.Median), row.spell(x.Max), strconv.Itoa(x.MaxIndex)})
		}
	}
	if rows != nil {
		page.Table([]text.Column{
			{Title: "Each task"}, {Title: "least", Right: true}, {Title: "median", Right: true}, {Title: "most", Right: true}, {Title: "in task", Right: true},
		}, rows)
	}
}

// failures gives every failed index, and then which failed how.
func (s arrayPage) failures() []string {
	var reasons []string
	indices := map[string][]int{}
	var all []int
	for _, t := range s.Tasks {
		if outcome.SeverityOf(t.Outcome) != outcome.Bad {
			continue
		}
		all = append(all, t.ArrayIndex)
		reason := outcome.Describe(&schema.Merged{Outcome: t.Outcome, Exit: t.Exit})
		if !slices.Contains(reasons, reason) {
			if len(reasons) >= mostReasons {
				reason = "otherwise"
			}
			if indices[reason] == nil {
				reasons = append(reasons, reason)
			}
		}
		indices[reason] = append(indices[reason], t.ArrayIndex)
	}
	var lines []string
	if len(reasons) > 1 {
		lines = []string{ranges(all)}
	}
	for _, reason := range reasons {
		lines = append(lines, ranges(indices[reason])+": "+reason)
	}
	return lines
}

func (s arrayPage) indicesWith(wanted string) string {
	var indices []int
	for _, t := range s.Tasks {
		if t.Outcome == wanted {
			indices = append(indices, t.ArrayIndex)
		}
	}
	return ranges(indices)
}

// ranges spells rising indices as sbatch's --array takes them: 3,7-9.
func ranges(indices []int) string {
	var parts []string
	for i := 0; i < len(indices); i++ {
		from := indices[i]
		for i+1 < len(indices) && indices[i+1] <= indices[i]+1 {
			i++
		}
		if part := strconv.Itoa(from); indices[i] == from {
			parts = append(parts, part)
		} else {
			parts = append(parts, part+"-"+strconv.Itoa(indices[i]))
		}
	}
	return strings.Join(parts, ",")
}
