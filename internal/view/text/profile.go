package text

import (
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

func profileKinds(p *schema.ProfileShares) string {
	if p == nil {
		return ""
	}
	return cpukind.Describe(p, maxKinds) + " (" + human.Count(p.Samples, "sample") + ")"
}
