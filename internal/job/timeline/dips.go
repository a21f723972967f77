package timeline

import (
	"math"
	"strconv"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// ShowStragglers makes each straggler's series keep its dip, however few columns it is drawn in.
// A column's peak or mean would hide one that is narrower than the column.
func (t *Timeline) ShowStragglers(warnings []schema.Warning) {
	for _, s := range t.dipped {
		s.dips = nil
	}
	t.dipped = nil
	for _, w := range warnings {
		if w.Kind != schema.WarningStraggler {
			continue
		}
		n := t.Node(w.Hostname)
		all := []*Series{n.Series(metric.CPU), n.Series(metric.GPUBusy), n.Series(metric.GPUWork)}
		for _, g := range n.EachGPU() {
			if w.Subject == "" || g.IsSubjectOf(w) {
				all = append(all, g.Busy, g.Work)
			}
		}
		for _, s := range all {
			if s != nil {
				s.dips, t.dipped = new(append(opt.Value(s.dips), w)), append(t.dipped, s)
			}
		}
	}
}

// IsSubjectOf reports whether a warning about the GPU's node names the GPU.
func (g GPU) IsSubjectOf(w schema.Warning) bool {
	return w.Subject != "" && (w.Subject == g.UUID || w.Subject == "GPU "+strconv.Itoa(g.Index))
}

// lowerDips gives the column that holds a dip's middle the value that the series had then.
func (s *Series) lowerDips(columns []Cell, from, to float64) {
	for _, w := range opt.Value(s.dips) {
		middle := (w.Start + w.End) / 2
		column := int(math.Floor((middle - from) / (to - from) * float64(len(columns))))
		at := int64(middle*1000)/s.strip.width - s.strip.first
		if column < 0 || column >= len(columns) || at < 0 || at >= int64(len(s.strip.cells)) {
			continue
		}
		var then gathered
		if then.add(s.strip.cells[at]); then.weight > 0 && then.cell().Mean < columns[column].Peak {
			columns[column] = Cell{Known: true, Mean: then.cell().Mean, Peak: then.cell().Mean}
		}
	}
}
