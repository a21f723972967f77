package text

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
)

// groupTables adds the stages, unless the job's own marks say as much, and the steps.
func (j *job) groupTables(p *Page) {
	if stages := timeline.Stages(&j.Merged); len(stages) > len(j.Phases) {
		if len(stages) > maxPhases {
			stages = timeline.ByName(stages)
		}
		j.groupTable(p, "STAGE", stages)
		p.Blank()
	}
	j.groupTable(p, "STEP", timeline.ByName(timeline.Steps(&j.Merged)))
	p.paragraph(faint, timeline.UnseenSteps(&j.Merged))
}

func (j *job) groupTable(p *Page, title string, groups []timeline.Group) {
	several := slices.ContainsFunc(groups, func(g timeline.Group) bool { return g.Count > 1 })
	var rows [][]string
	for _, g := range longest(groups, func(g timeline.Group) float64 { return g.Start }, func(g timeline.Group) float64 { return g.DurationSec }) {
		rows = append(rows, []string{
			g.Name, when(several, fmt.Sprint(g.Count)), when(j.severalNodes(), fmt.Sprint(g.Nodes)), human.Seconds(g.DurationSec),
			known("%s", g.Cores(), human.Number), known("%s", g.GPUBusyPct(), human.Percent), known("%s", g.MemoryBytes, human.Bytes),
			known("%s", g.ReadBytes, human.Bytes), known("%s", g.WriteBytes, human.Bytes),
		})
	}
	if len(rows) == 0 {
		return
	}
	p.Table([]Column{
		{Title: title, Clip: true, Keep: 24}, {Title: "COUNT", Right: true}, {Title: "NODES", Right: true, Drop: 3}, {Title: "TIME", Right: true},
		{Title: "CORES", Right: true}, {Title: "GPU", Right: true, Drop: 2}, {Title: j.memoryTitle(), Right: true, Drop: 1},
		{Title: "READ", Right: true, Drop: 4}, {Title: "WRITTEN", Right: true, Drop: 5},
	}, rows)
	p.paragraph(faint, when(len(rows) < len(groups), fmt.Sprintf("and %d shorter: see --json", len(groups)-len(rows))))
}

func (j *job) memoryTitle() string {
	if j.severalNodes() {
		return "MEM/NODE"
	}
	return "MEMORY"
}

// lanePhases returns what the lane under the chart names: the job's phases, or else its stages.
func (j *job) lanePhases() (phases []schema.Phase) {
	if len(j.Phases) > 1 {
		return j.Phases
	}
	for _, s := range j.Stages {
		if s.Count == 1 {
			phases = append(phases, schema.Phase{Name: s.Name, Stretch: s.Stretch})
		}
	}
	return phases
}
