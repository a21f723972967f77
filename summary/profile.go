package summary

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	topFunctions = 50
	// keptFunctions leaves room for one that uses a little in every window to reach the top.
	keptFunctions = 256
)

// profileShares adds up the CPU time of each kind of code, over windows or nodes.
type profileShares struct {
	seconds          cpukind.Seconds
	samples          uint64
	rankMin, rankMax mean
}

func (p *profileShares) addWindow(w *schema.ProfileWindow, seconds cpukind.Seconds) {
	p.seconds.Add(seconds)
	if p.samples += w.Samples; len(w.RankMPIPct) > 0 {
		p.rankMin.add(new(slices.Min(w.RankMPIPct)), seconds.Total())
		p.rankMax.add(new(slices.Max(w.RankMPIPct)), seconds.Total())
	}
}

// join adds a node's shares, which may be nil.
func (p *profileShares) join(node *schema.ProfileShares) {
	if node != nil {
		p.seconds.Add(cpukind.FromShares(node))
		p.samples += node.Samples
		p.rankMin.add(node.RankMPIPctMin, node.CPUSec)
		p.rankMax.add(node.RankMPIPctMax, node.CPUSec)
	}
}

// result is nil without a sample, since the time would then all be unknown.
func (p *profileShares) result() *schema.ProfileShares {
	total := p.seconds.Total()
	if p.samples == 0 || total <= 0 {
		return nil
	}
	shares := &schema.ProfileShares{
		Samples: p.samples, CPUSec: metric.Round(total, 2), RankMPIPctMin: p.rankMin.value(), RankMPIPctMax: p.rankMax.value(),
	}
	for kind, seconds := range p.seconds {
		*cpukind.Kind(kind).In(&shares.Kinds) = metric.Round(100*seconds/total, 2)
	}
	return shares
}

// profileFold also adds up the functions.
type profileFold struct {
	shares     profileShares
	functions  map[schema.ProfileFunction]float64 // CPU time, by all but the share
	mpiLibrary string
}

// addWindow returns the window's time by kind.
func (p *profileFold) addWindow(w *schema.ProfileWindow) (seconds cpukind.Seconds) {
	p.mpiLibrary = cmp.Or(p.mpiLibrary, w.MPILibrary)
	for part := range cpukind.Parts(w) {
		p.addFunction(schema.ProfileFunction{Name: cmp.Or(part.Function, part.File), File: part.File, Kind: part.Kind.Key()}, part.CPUSec)
		seconds[part.Kind] += part.CPUSec
	}
	p.shares.addWindow(w, seconds)
	return seconds
}

// join adds a node's profile.
func (p *profileFold) join(node *schema.Detail) {
	if p.mpiLibrary = cmp.Or(p.mpiLibrary, node.MPILibrary); node.Profile == nil {
		return
	}
	p.shares.join(&node.Profile.ProfileShares)
	for _, function := range node.Profile.Functions {
		p.addFunction(function, function.CPUPct*node.Profile.CPUSec/100)
	}
}

func (p *profileFold) addFunction(function schema.ProfileFunction, seconds float64) {
	if p.functions == nil {
		p.functions = map[schema.ProfileFunction]float64{}
	}
	if len(p.functions) >= 2*keptFunctions {
		for _, small := range p.ranked()[keptFunctions:] {
			delete(p.functions, small)
		}
	}
	function.CPUPct = 0
	p.functions[function] += seconds
}

func (p *profileFold) ranked() []schema.ProfileFunction {
	return sorting.Collect(maps.Keys(p.functions), func(a, b schema.ProfileFunction) int {
		return cmp.Or(cmp.Compare(p.functions[b], p.functions[a]), cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind))
	})
}

func (p *profileFold) fill(d *schema.Detail) {
	shares := p.shares.result()
	if d.MPILibrary = p.mpiLibrary; shares == nil {
		return
	}
	d.Profile = &schema.Profile{ProfileShares: *shares, Functions: []schema.ProfileFunction{}}
	for _, function := range p.ranked() {
		function.CPUPct = metric.Round(100*p.functions[function]/p.shares.seconds.Total(), 2)
		if function.CPUPct > 0 && function.File != schema.FileUnknown && len(d.Profile.Functions) < topFunctions {
			d.Profile.Functions = append(d.Profile.Functions, function)
		}
	}
}

// addProfile gives a window to the phase that it is mostly in. One that the logger was late with follows the next mark.
func (f *phaseFold) addProfile(w *schema.ProfileWindow, seconds cpukind.Seconds) {
	i := len(f.all) - 1
	for i > 0 && f.all[i].start > w.T-w.DtSec/2 {
		i--
	}
	f.all[i].profile.addWindow(w, seconds)
}

// cpuWorkPct is nil unless at least half of the job's CPU time was sampled. Nodes with no profile are taken to be like the others.
func cpuWorkPct(job *schema.Merged) *float64 {
	if job.Profile == nil || job.CPUBookingUsedPct == nil {
		return nil
	}
	seconds := cpukind.FromShares(&job.Profile.ProfileShares)
	if seconds.Total()-seconds[cpukind.Unknown] < job.CPUCoreSeconds/2 || seconds.Total() <= 0 {
		return nil
	}
	return new(metric.Round(*job.CPUBookingUsedPct*seconds.Work()/seconds.Total(), 2))
}

func waitingNote(job *schema.Merged) string {
	forbidden := slices.IndexFunc(job.Sources, func(s schema.SourceCoverage) bool {
		return s.Name == schema.SourceProfile && s.Status == schema.StatusUnavailable
	})
	if job.MPILibrary == "" || job.CPUWorkPct != nil || forbidden < 0 {
		return ""
	}
	return "The job's CPU time may include waiting, because MPI ranks spin while they wait. That was not measured: " + job.Sources[forbidden].Reason + "."
}
