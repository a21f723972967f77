package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// MinEfficiencyPct is the parallel efficiency that a recommended size keeps.
const MinEfficiencyPct = 70

// Study is runs of the same work at several sizes. Its JSON is interface; docs/reference/api.md has the keys.
type Study struct {
	Event string `json:"event"`
	// ScaledBy is "gpus" or "cpus"; absent if the runs have one size.
	ScaledBy string `json:"scaled_by,omitempty"`
	// Runs are by size, and then by time.
	Runs []StudyRun `json:"runs"`
	Recommended
	// Slowest is absent unless runs of one size differ in time.
	Slowest *Slowest `json:"slowest,omitempty"`
	Notes   []string `json:"notes,omitempty"`

	// Sizes has the median of the whole runs at each size.
	Sizes []Size `json:"-"`
}

// Recommended is the largest size that keeps [MinEfficiencyPct]. At most one is set.
type Recommended struct {
	RecommendedNCPUs int `json:"recommended_ncpus,omitempty"`
	RecommendedNGPUs int `json:"recommended_ngpus,omitempty"`
}

// StudyRun is one run of a study. Its speed-up and efficiency are against the smallest size, or at one size the fastest run.
type StudyRun struct {
	Run
	DurationSec           *float64 `json:"duration_sec,omitempty"`
	Speedup               *float64 `json:"speedup,omitempty"`
	ParallelEfficiencyPct *float64 `json:"parallel_efficiency_pct,omitempty"`
	MPIPct                *float64 `json:"mpi_pct,omitempty"`
	ReservedCoreHours     *float64 `json:"reserved_core_hours,omitempty"`
	SU                    *float64 `json:"su,omitempty"`

	// Size is in what the study is scaled by; 0 if that is unknown.
	Size    int `json:"-"`
	whole   bool
	summary *schema.Merged
}

// Size is the median of a study's whole runs on so many CPUs or GPUs.
type Size struct {
	Size                                int
	DurationSec, Speedup, EfficiencyPct float64
	// Cost is in SU, or in core-hours if not every run has those; 0 if it is unknown.
	Cost float64
}

// StudyOf takes runs in any order.
func StudyOf(runs []*schema.Merged) Study {
	s := Study{Event: "scaling_study"}
	for _, m := range runs {
		notes, whole := notesOn("Job "+m.JobID, m, false)
		v := jobValues(m)
		r := StudyRun{
			Run: runOf(m), DurationSec: rounded(v[keyTime]), ReservedCoreHours: rounded(m.ReservedCoreHours), SU: v[keySU],
			whole: whole && opt.Value(v[keyTime]) > 0, summary: m,
		}
		if m.Profile != nil {
			r.MPIPct = &m.Profile.Kinds.MPI
		}
		s.Runs, s.Notes = append(s.Runs, r), append(s.Notes, notes...)
	}
	s.setSizes()
	slices.SortStableFunc(s.Runs, func(a, b StudyRun) int {
		return cmp.Or(a.Size-b.Size, cmp.Compare(opt.Value(a.DurationSec), opt.Value(b.DurationSec)))
	})
	bySize := map[int][]*StudyRun{}
	for i := range s.Runs {
		if r := &s.Runs[i]; r.whole && (r.Size > 0 || s.ScaledBy == "") {
			bySize[r.Size] = append(bySize[r.Size], r)
		}
	}
	for _, size := range slices.Sorted(maps.Keys(bySize)) {
		s.addSize(size, bySize[size])
	}
	if best, ok := s.Best(); ok && s.ScaledBy == "gpus" {
		s.RecommendedNGPUs = best.Size
	} else if ok {
		s.RecommendedNCPUs = best.Size
	}
	return s
}

// setSizes goes by GPUs where the runs differ in them, else by CPUs.
func (s *Study) setSizes() {
	gpus, cpus := map[int]bool{}, map[int]bool{}
	for _, r := range s.Runs {
		gpus[max(opt.Value(r.NGPUs), 0)], cpus[max(opt.Value(r.NCPUs), 0)] = true, true
	}
	delete(cpus, 0)
	// A run on CPUs alone has no place among those with GPUs, even if they all have as many.
	if len(gpus) > 1 {
		s.ScaledBy = "gpus"
	} else if len(cpus) > 1 {
		s.ScaledBy = "cpus"
	}
	for i := range s.Runs {
		switch r := &s.Runs[i]; s.ScaledBy {
		case "gpus":
			r.Size = max(opt.Value(r.NGPUs), 0)
		case "cpus":
			r.Size = max(opt.Value(r.NCPUs), 0)
		}
		if r := s.Runs[i]; r.Size == 0 && s.ScaledBy != "" {
			s.Notes = append(s.Notes, fmt.Sprintf("Job %s has no %ss on record, so it has no speed-up.", r.JobID, s.Unit()))
		}
	}
}

// Unit is what sizes count: "CPU" or "GPU".
func (s Study) Unit() string {
	if s.ScaledBy == "gpus" {
		return "GPU"
	}
	return "CPU"
}

// Priced reports whether costs are in SU.
func (s Study) Priced() bool {
	return !slices.ContainsFunc(s.Runs, func(r StudyRun) bool { return r.whole && r.SU == nil })
}

// addSize takes sizes from the smallest, and their runs from the fastest.
func (s *Study) addSize(size int, runs []*StudyRun) {
	median := func(of func(*StudyRun) *float64) float64 {
		return (opt.Value(of(runs[(len(runs)-1)/2])) + opt.Value(of(runs[len(runs)/2]))) / 2
	}
	priced := s.Priced()
	this := Size{Size: size, DurationSec: median(func(r *StudyRun) *float64 { return r.DurationSec })}
	this.Cost = median(func(r *StudyRun) *float64 {
		if priced {
			return r.SU
		}
		return r.ReservedCoreHours
	})
	base := this
	if len(s.Sizes) > 0 {
		base = s.Sizes[0]
	} else if s.ScaledBy == "" {
		base.DurationSec = *runs[0].DurationSec
	}
	against := func(sec float64) (speedup, efficiencyPct *float64) {
		x := base.DurationSec / sec
		if s.ScaledBy == "" {
			return rounded(&x), nil
		}
		return rounded(&x), rounded(new(100 * x * float64(base.Size) / float64(size)))
	}
	for _, r := range runs {
		r.Speedup, r.ParallelEfficiencyPct = against(*r.DurationSec)
	}
	speedup, efficiency := against(this.DurationSec)
	this.Speedup, this.EfficiencyPct = opt.Value(speedup), opt.Value(efficiency)
	s.Sizes = append(s.Sizes, this)
	if gap := slowest(runs[len(runs)-1].summary, runs[0].summary); gap != nil && (s.Slowest == nil || gap.LongerPct > s.Slowest.LongerPct) {
		s.Slowest = gap
	}
}

// Best returns the size to recommend. ok is false unless two sizes have whole runs.
func (s Study) Best() (best Size, ok bool) {
	for _, size := range s.Sizes {
		if size.EfficiencyPct >= MinEfficiencyPct {
			best = size
		}
	}
	return best, len(s.Sizes) > 1
}
