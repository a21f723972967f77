package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
)

const maxFindings = 4

// A finding says which node went wrong, and when.
type finding struct {
	Subject, Text string
	Link          *link
}

// findings are the worst outliers. Each links to its longest warning, if it has any.
func (c canvas) findings(m schema.Merged, outliers []timeline.Outlier) (all []finding) {
	for _, o := range outliers[:min(len(outliers), maxFindings)] {
		f := finding{name(o.Hostname), strings.Join(o.Reasons, "; "), c.toNode(o.Hostname)}
		if f.Link == nil {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(m.Warnings), func(w schema.Warning) bool { return w.Hostname != o.Hostname })
		if len(own) > 0 {
			longest := slices.MaxFunc(own, func(a, b schema.Warning) int { return cmp.Compare(a.End-a.Start, b.End-b.Start) })
			f.Text, f.Link = f.Text+"; from "+c.moment(longest.Start), c.toWarning(longest)
		}
		all = append(all, f)
	}
	return all
}
