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

const maxWarnings, maxPerNode = 6, 20

// warnings lists the most serious first. If there are many, it shows only the worst of each group.
func (j *job) warnings(p *Page) {
	all, most := j.Warnings, maxWarnings
	if j.opened != nil {
		all = slices.DeleteFunc(slices.Clone(all), func(w schema.Warning) bool { return w.Hostname != j.opened.name && w.Hostname != "" })
		most = maxPerNode
	}
	groups := slices.Collect(slices.Chunk(all, 1))
	if len(all) > most/2 {
		groups = groupWarnings(all)
	}
	bySeverity := []string{schema.WarningSilent, schema.WarningFabric, schema.WarningGPU, schema.WarningStraggler, schema.WarningStall, schema.WarningMemory, schema.WarningOOM}
	slices.SortStableFunc(groups, func(a, b []schema.Warning) int {
		return slices.Index(bySeverity, b[0].Kind) - slices.Index(bySeverity, a[0].Kind)
	})

	var items []item
	omitted := len(all) + j.WarningsOmitted
	for _, group := range groups[:min(len(groups), most)] {
		worst := slices.MaxFunc(group, func(a, b schema.Warning) int { return cmp.Compare(a.Peak, b.Peak) })
		items = append(items, item{text: j.warning(worst)}, item{text: j.others(group), how: faint, indent: 2})
		omitted -= len(group)
	}
	items = append(items, item{text: when(omitted > 0, fmt.Sprintf("and %d more", omitted)), how: faint})
	p.section(caution, "Warnings", items)
}

// groupWarnings groups the warnings whose messages differ only in their numbers.
func groupWarnings(all []schema.Warning) (groups [][]schema.Warning) {
	index := map[string]int{}
	for _, w := range all {
		key := w.Kind
		for word := range strings.FieldsSeq(w.Message) {
			key += when(!strings.ContainsFunc(word, unicode.IsDigit) && !strings.HasSuffix(word, "iB"), " "+strings.TrimRight(word, "s:;"))
		}
		i, seen := index[key]
		if !seen {
			i, index[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], w)
	}
	return groups
}

func (j *job) warning(w schema.Warning) string {
	where := when(j.opened == nil && (len(j.nodes) > 1 || len(j.Attempts) > 1), w.Hostname)
	if i := slices.IndexFunc(j.GPUs, func(g schema.GPUSummary) bool { return g.UUID == w.Subject }); i >= 0 && w.Kind == schema.WarningGPU {
		where = human.Join(" ", where, gpuLabel(j.GPUs[i].GPUIdentity, siblingsIn(j.GPUs[:i], j.GPUs[i].ParentUUID)))
	}
	from := j.from
	if from == 0 && len(j.Attempts) > 0 {
		from = j.Attempts[0].Start
	}
	start, end := shortTime(max(w.Start-from, 0)), shortTime(max(w.End-from, 0))
	if start == end {
		return human.Join(" ", where, "at "+end) + ": " + w.Message
	}
	return human.Join(", ", where, start+" to "+end) + ": " + w.Message
}

func (j *job) others(group []schema.Warning) string {
	var hosts []string
	for _, w := range group {
		hosts = append(hosts, w.Hostname)
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	return when(len(group) > 1, fmt.Sprintf("the worst of %d like it", len(group))+when(len(hosts) > 1, ", on "+human.List(hosts)))
}

// outliers says why each of the nodes that are drawn was picked.
func (j *job) outliers(p *Page) {
	if !j.folded || j.NumNodesReporting == 0 {
		return
	}
	var items []item
	var rest []string
	for i, o := range j.standOut {
		if i < maxOutliers {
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
