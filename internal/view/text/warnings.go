package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

const mostWarnings, mostOnANode = 6, 20

// warnings tells the gravest first. Where there are many, the worst of each sort stands for the rest.
func (j *job) warnings(p *Page) {
	all, most := j.Warnings, mostWarnings
	if j.opened != nil {
		all = slices.DeleteFunc(slices.Clone(all), func(w schema.Warning) bool { return w.Hostname != j.opened.name })
		most = mostOnANode
	}
	sorts := slices.Collect(slices.Chunk(all, 1))
	if len(all) > most/2 {
		sorts = bySort(all)
	}
	gravest := []string{schema.WarningSilent, schema.WarningFabric, schema.WarningGPU, schema.WarningMemory, schema.WarningOOM}
	slices.SortStableFunc(sorts, func(a, b []schema.Warning) int {
		return slices.Index(gravest, b[0].Kind) - slices.Index(gravest, a[0].Kind)
	})

	var items []item
	untold := len(all) + j.WarningsOmitted
	for _, sort := range sorts[:min(len(sorts), most)] {
		worst := slices.MaxFunc(sort, func(a, b schema.Warning) int { return cmp.Compare(a.Peak, b.Peak) })
		items = append(items, item{text: j.warning(worst)}, item{text: j.others(sort), how: faint, indent: 2})
		untold -= len(sort)
	}
	items = append(items, item{text: when(untold > 0, fmt.Sprintf("and %d more", untold)), how: faint})
	p.section(caution, "Warnings", items)
}

// bySort groups the warnings whose messages differ only in their figures.
func bySort(all []schema.Warning) (sorts [][]schema.Warning) {
	index := map[string]int{}
	for _, w := range all {
		key := w.Kind
		for word := range strings.FieldsSeq(w.Message) {
			key += when(!strings.ContainsFunc(word, unicode.IsDigit) && !strings.HasSuffix(word, "iB"), " "+strings.TrimRight(word, "s:;"))
		}
		i, seen := index[key]
		if !seen {
			i, index[key], sorts = len(sorts), len(sorts), append(sorts, nil)
		}
		sorts[i] = append(sorts[i], w)
	}
	return sorts
}

func (j *job) warning(w schema.Warning) string {
	where := when(j.opened == nil && (len(j.nodes) > 1 || len(j.Attempts) > 1), w.Hostname)
	if i := slices.IndexFunc(j.GPUs, func(g schema.GPUSummary) bool { return g.UUID == w.Subject }); i >= 0 {
		where = join(" ", where, gpuLabel(j.GPUs[i].GPUIdentity, siblingsIn(j.GPUs[:i], j.GPUs[i].ParentUUID)))
	}
	from := j.from
	if from == 0 && len(j.Attempts) > 0 {
		from = j.Attempts[0].Start
	}
	start, end := shortTime(max(w.Start-from, 0)), shortTime(max(w.End-from, 0))
	if start == end {
		return join(" ", where, "at "+end) + ": " + w.Message
	}
	return join(", ", where, start+" to "+end) + ": " + w.Message
}

func (j *job) others(sort []schema.Warning) string {
	var hosts []string
	for _, w := range sort {
		hosts = append(hosts, w.Hostname)
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	return when(len(sort) > 1, fmt.Sprintf("the worst of %d like it", len(sort))+when(len(hosts) > 1, ", on "+human.List(hosts)))
}

// outliers says why each of the nodes that are drawn was picked.
func (j *job) outliers(p *Page) {
	if !j.folded || j.NumNodesReporting == 0 {
		return
	}
	var items []item
	var rest []string
	for i, o := range j.standOut {
		if i < mostOutliers {
			items = append(items, item{text: o.Hostname + ": " + strings.Join(o.Reasons, "; ")})
		} else {
			rest = append(rest, o.Hostname)
		}
	}
	p.section(bold, "Outliers", append(items,
		item{text: when(len(j.standOut) == 0, "no node stands out")},
		item{text: when(len(rest) > 0, "also "+human.List(rest))},
		item{text: "--node NAME opens any node", how: faint},
	))
}
