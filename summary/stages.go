package summary

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

const (
	// Below this many busy cores, no program is at work. Where none dominates, even more is only background.
	workingCores, backgroundCores = 0.05, 0.25
	// A stage's program has this share of the CPU time that any program has, and this share of all of it.
	dominantShare, leastShareOfAll = 2.0 / 3, 0.2
	// A stage lasts for this share of the time measured, within these limits.
	shortestStageShare                 = 0.01
	shortestStageSec, longEnoughForAny = 2.0, 60.0
	// A program that takes the lead more often than this may only be one of a pool's workers. It has
	// stages only if its turns last this long on average, and it has this share of the CPU time in them.
	fewTurns, recurringSec, recurringShare = 3, 30.0, 0.9

	// idle is the name of a run in which no program was at work. It is never a stage.
	idle = ""
	// These bound the runs that wait to be judged, the stages that are listed one by one, and all entries.
	mostRuns, mostSingleStages, mostStages = 64, 100, 128
)

// run is consecutive windows of the programs, named after the busiest.
type run struct {
	name string
	stretch
	programs programs
}

func (r *run) extend(later *run) {
	r.stretch.extend(&later.stretch)
	r.programs = slices.Clone(r.programs) // a result must not change the fold that it was made from
	r.programs.add(later.programs)
}

func (r *run) busiest() schema.Program {
	if len(r.programs) == 0 {
		return schema.Program{}
	}
	return slices.MaxFunc(r.programs, func(a, b schema.Program) int { return cmp.Compare(a.CPUSec, b.CPUSec) })
}

// dominant returns the name that r has as a stage.
func (r *run) dominant() string {
	if p := r.busiest(); p.CPUSec > 0 && p.CPUSec >= max(dominantShare*r.programs.cpuSec(), leastShareOfAll*r.amounts[cpuUsed].value) {
		return p.Label()
	}
	return schema.MixedStage
}

func (r *run) residentBytes(label string) uint64 {
	if i := slices.IndexFunc(r.programs, func(p schema.Program) bool { return p.Label() == label }); i >= 0 {
		return r.programs[i].RSSPeakBytes
	}
	return 0
}

// yieldMemory corrects a window that holds the edge of two stages. If the neighbour's program was
// the larger one in it, then the window's peak is the neighbour's.
func (r *run) yieldMemory(neighbour *run) {
	own := r.residentBytes(r.name)
	if r.name == idle || r.residentBytes(neighbour.name) <= own {
		return
	}
	raise(&neighbour.memory, r.memory)
	raise(&neighbour.working, r.working)
	if r.working != nil {
		r.working = new(min(*r.working, own))
	}
}

// stageFold cuts one node's time where the busiest program changes.
type stageFold struct {
	attempt int
	seconds float64 // measured so far
	// The samples since the last job_programs: those before the first busy one, and the rest.
	quiet, busy stretch
	latest      run // the last window; the next may yet change its memory
	runs        []run
	done        []schema.Stage
}

func (f *stageFold) newSegment(start *schema.Start) {
	*f = stageFold{attempt: max(start.Attempt, 1), seconds: f.seconds, done: f.result()}
}

func (f *stageFold) add(s *step) {
	to := &f.busy
	if to.duration == 0 && s.amounts[cpuUsed].value < workingCores*s.seconds {
		to = &f.quiet
	}
	if to.duration == 0 {
		to.start = s.start()
	}
	to.add(s, 1, true)
	to.end, f.seconds = s.T, f.seconds+s.seconds
}

func (f *stageFold) addPrograms(event *schema.Programs) {
	if f.quiet.duration > 0 {
		f.push(run{name: idle, stretch: f.quiet})
	}
	if window := (run{stretch: f.busy, programs: event.Programs}); window.duration > 0 {
		if window.amounts[cpuUsed].value >= workingCores*window.duration {
			window.name = cmp.Or(window.busiest().Label(), schema.MixedStage)
		}
		f.push(window)
	}
	f.quiet, f.busy = stretch{}, stretch{}
}

func (f *stageFold) push(window run) {
	if window.name != f.latest.name && f.latest.duration > 0 {
		f.latest.yieldMemory(&window)
		window.yieldMemory(&f.latest)
	}
	f.runs, f.latest = appendRun(f.runs, f.latest), window
	if len(f.runs) == mostRuns {
		stages, rest := f.judge(f.runs)
		last := max(len(stages)-1, 0) // it may go on
		f.done = f.list(f.done, stages[:last])
		f.runs = appendRun(append(f.runs[:0], stages[last:]...), rest)
	}
}

// appendRun extends the last run if next has its name.
func appendRun(runs []run, next run) []run {
	if last := len(runs) - 1; last >= 0 && runs[last].name == next.name {
		runs[last].extend(&next)
	} else if next.duration > 0 {
		runs = append(runs, next)
	}
	return runs
}

// judge turns runs into stages. What is idle or too short is left out, unless it lies within one
// program's stage. rest is what has been left out since the last stage.
func (f *stageFold) judge(runs []run) (stages []run, rest run) {
	shortest, pooled := min(max(shortestStageShare*f.seconds, shortestStageSec), longEnoughForAny), pooledPrograms(runs)
	var joined []run
	for _, r := range runs {
		if r.duration < shortest || r.name != idle && (pooled[r.name] || r.dominant() != r.name) {
			r.name = schema.MixedStage
		}
		joined = appendRun(joined, r)
	}
	for _, r := range joined {
		if r.name != idle {
			r.name = r.dominant()
		}
		if r.name == idle || r.duration < shortest || r.name == schema.MixedStage && r.amounts[cpuUsed].value < backgroundCores*r.duration {
			rest.extend(&r)
			continue
		}
		if len(stages) > 0 && stages[len(stages)-1].name == r.name {
			stages[len(stages)-1].extend(&rest)
		}
		stages, rest = appendRun(stages, r), run{}
	}
	return stages, rest
}

// pooledPrograms returns those that often take the lead, but briefly or by little.
func pooledPrograms(runs []run) map[string]bool {
	type turns struct{ count, seconds, ownCPU, allCPU float64 }
	all, pooled := map[string]turns{}, map[string]bool{}
	for _, r := range runs {
		t := all[r.name]
		t = turns{t.count + 1, t.seconds + r.duration, t.ownCPU + r.busiest().CPUSec, t.allCPU + r.programs.cpuSec()}
		all[r.name], pooled[r.name] = t, t.count > fewTurns && (t.seconds < recurringSec*t.count || t.ownCPU < recurringShare*t.allCPU)
	}
	return pooled
}

// list adds stages to the entries, one by one at first and then by name.
func (f *stageFold) list(entries []schema.Stage, stages []run) []schema.Stage {
	for _, r := range stages {
		grouped := entries[min(len(entries), mostSingleStages):]
		i := slices.IndexFunc(grouped, func(s schema.Stage) bool { return s.Name == r.name && s.Attempt == f.attempt })
		if i >= 0 {
			var sum stretch
			sum.join(&grouped[i].Stretch)
			sum.extend(&r.stretch)
			grouped[i].Stretch = sum.result()
			grouped[i].Count++
		} else if len(entries) < mostStages {
			entries = append(entries, schema.Stage{Name: r.name, Attempt: f.attempt, Count: 1, Nodes: 1, Stretch: r.result()})
		}
	}
	return entries
}

// result has even a lone stage, since other nodes may have had others.
func (f *stageFold) result() []schema.Stage {
	stages, _ := f.judge(appendRun(slices.Clone(f.runs), f.latest))
	return f.list(slices.Clone(f.done), stages)
}
