package summary

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

const mostAppNotes = 32

// addDetail merges the nodes' lists.
func addDetail(job *schema.Merged, nodes []*node) {
	var all programs
	var phases [][]schema.Phase
	for _, n := range nodes {
		if n.summary == nil {
			continue
		}
		d := &n.summary.Detail
		for _, gpu := range d.GPUs {
			gpu.Hostname = n.hostname() // a log may not name its host
			job.GPUs = append(job.GPUs, gpu)
		}
		for _, metric := range d.App {
			metric.Hostname = n.hostname()
			job.App = append(job.App, metric)
		}
		all.add(d.Programs)
		phases = append(phases, d.Phases)
		for _, note := range d.AppNotes {
			if len(job.AppNotes) < mostAppNotes && !slices.Contains(job.AppNotes, note) {
				job.AppNotes = append(job.AppNotes, note)
			}
		}
	}
	job.Programs, job.Phases = all.top(topPrograms), mergePhases(phases)
}

// addSources counts the last attempt's nodes in each state of each source.
func addSources(job *schema.Merged, last *attempt) {
	for _, part := range last.parts {
		for _, source := range part.node.summary.Sources {
			i := slices.IndexFunc(job.Sources, func(c schema.SourceCoverage) bool {
				return c.Name == source.Name && c.Status == source.Status && c.Scope == source.Scope
			})
			if i >= 0 {
				job.Sources[i].Nodes++
			} else if len(job.Sources) < mostListed {
				job.Sources = append(job.Sources, schema.SourceCoverage{Source: source, Nodes: 1})
			}
		}
	}
	slices.SortStableFunc(job.Sources, func(a, b schema.SourceCoverage) int { return cmp.Compare(a.Name, b.Name) })
}
