package text

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/schema"
)

const (
	maxKinds, maxFunctions = 4, 3
	maxFunctionName        = 48
)

// profile says where the CPU time went: by kind of code, and in which functions.
func (j *job) profile() []string {
	if j.Profile == nil {
		return []string{j.Notes.Waiting}
	}
	var functions []string
	for _, f := range j.Profile.Functions {
		if f.CPUPct >= 1 && f.File != schema.FileKernel && len(functions) < maxFunctions {
			functions = append(functions, human.Percent(f.CPUPct)+" "+human.Clip(f.Name, maxFunctionName))
		}
	}
	return []string{profileKinds(&j.Profile.ProfileShares), human.Join(", ", functions...), cpukind.GPUWaitNote(j.Profile)}
}

// profileKinds lists the largest kinds, such as "62% MPI, 35% application".
func profileKinds(p *schema.ProfileShares) string {
	if p == nil {
		return ""
	}
	var kinds []cpukind.Kind
	for kind := range cpukind.Count {
		kinds = append(kinds, kind)
	}
	slices.SortStableFunc(kinds, func(a, b cpukind.Kind) int { return cmp.Compare(*b.In(&p.Kinds), *a.In(&p.Kinds)) })
	var parts []string
	for _, kind := range kinds[:maxKinds] {
		parts = append(parts, when(*kind.In(&p.Kinds) >= 1, human.Percent(*kind.In(&p.Kinds))+" "+kind.Label()))
	}
	return human.Join(", ", parts...) + " (" + human.Count(p.Samples, "sample") + ")"
}
