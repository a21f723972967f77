// Package advice owns what to change in a job's next submission. Each rule has
// a file, with its thresholds. trust.go says when a job is grounds for a smaller
// request, and directives.go spells a request in a scheduler's syntax.
//
// The rules fill in one next request between them, in a fixed order, so that
// their lines can be followed together as well as alone.
package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/schema"
)

// A rule looks at one job; in an array, at the task that its size puts first.
type rule struct {
	code  string
	size  func(*job) float64
	apply func(*plan, *job) *finding
}

// rules are in order of urgency, and a later one may give way to an earlier.
func rules() []rule {
	return []rule{
		{codeOOM, oomSize, oom},
		{codeMemoryTight, memorySize, memoryTight},
		{codeIdleNode, idleNodeSize, idleNode},
		{codeIdleGPU, idleGPUSize, idleGPU},
		{codeShallowGPU, idleGPUSize, shallowGPU},
		{codeOversubscribed, cpuSize, oversubscribed},
		{codeImbalance, cpuSize, imbalance},
		{codeIdleCores, cpuSize, idleCores},
		{codeLowCPU, cpuSize, lowCPU},
		{codeMemoryOverbooked, memorySize, memoryOverbooked},
		{codeWalltime, walltimeSize, walltime},
	}
}

// codeArray is no rule: it says why a task, or a whole array, gets no smaller request.
const codeArray = "array"

// finding is what a rule has to say.
type finding struct {
	code              string
	job               *job
	message, evidence string
	change            request  // the parts of the request to change; the rest is zero
	smaller           bool     // the change gives something up
	script            []string // lines that are not the scheduler's
}

// plan is the next request for some jobs, as the rules work it out.
type plan struct {
	rates    *billing.Rates
	jobs     []*job
	array    bool // the jobs are the tasks of one
	loneTask bool // the job is one task of an array
	doubt    string
	next     request
	// movedBytes is what each node that is kept takes over from those given up.
	movedBytes float64
	findings   []*finding
}

// For advises on one job. rates may be nil.
func For(j *schema.Merged, rates *billing.Rates) []schema.Advice {
	p := &plan{rates: rates, jobs: []*job{newJob(j, rates)}}
	advice := p.run()
	if j.ArrayJobID == "" || len(advice) == 0 {
		return advice
	}
	alone := &plan{rates: rates, jobs: p.jobs, loneTask: true}
	return append(alone.run(), schema.Advice{
		Code:     codeArray,
		Message:  "One request serves every task, so one task is no guide to it. See: jobsum show " + human.ShellWord(j.ArrayJobID),
		Evidence: "this job is a task of array " + j.ArrayJobID,
	})
}

// ForArray advises on the one request of an array's tasks, from the largest in each resource.
func ForArray(tasks []*schema.Merged, rates *billing.Rates) []schema.Advice {
	if len(tasks) == 0 {
		return nil
	}
	p := &plan{rates: rates, array: true}
	for _, task := range tasks {
		p.jobs = append(p.jobs, newJob(task, rates))
	}
	p.doubt = doubtOfArray(p.jobs)
	advice := p.run()
	return append(advice, p.withheld()...)
}

// withheld says so where the tasks that ended well would by themselves have got a smaller request.
func (p *plan) withheld() []schema.Advice {
	sound := &plan{rates: p.rates, jobs: slices.DeleteFunc(slices.Clone(p.jobs), func(j *job) bool { return j.failed() || j.cutShort() != "" || j.partlyMeasured() })}
	if len(sound.jobs) == 0 || len(sound.jobs) == len(p.jobs) || p.found(codeOOM) || slices.ContainsFunc(p.findings, isSmaller) {
		return nil
	}
	if sound.run(); !slices.ContainsFunc(sound.findings, isSmaller) {
		return nil
	}
	return []schema.Advice{{
		Code:     codeArray,
		Message:  "The tasks that ended well had more than they needed. " + noSmaller(cmp.Or(p.doubt, "a task that failed was the largest")),
		Evidence: fmt.Sprintf("%d of %d tasks ended well", len(sound.jobs), len(p.jobs)),
	}}
}

func isSmaller(f *finding) bool { return f.smaller }

func (p *plan) run() (advice []schema.Advice) {
	for _, r := range rules() {
		j := p.largest(r.size)
		if len(j.nodes) == 0 {
			continue
		}
		if f := r.apply(p, j); f != nil {
			f.code, f.job = r.code, j
			p.findings, p.next = append(p.findings, f), p.next.with(f.change)
		}
	}
	for _, f := range p.findings {
		advice = append(advice, p.conclude(f))
	}
	return advice
}

func (p *plan) largest(size func(*job) float64) *job {
	return slices.MaxFunc(p.jobs, func(a, b *job) int { return cmp.Compare(size(a), size(b)) })
}

func (p *plan) found(codes ...string) bool {
	return slices.ContainsFunc(p.findings, func(f *finding) bool { return slices.Contains(codes, f.code) })
}

func (p *plan) conclude(f *finding) schema.Advice {
	lines, how := f.job.directives(f.change, p.next)
	a := schema.Advice{Code: f.code, Evidence: f.evidence, Directives: append(lines, f.script...)}
	var worth, caution string
	if f.smaller {
		a.SavingSU, worth = p.saving(f)
		if f.job.elapsed < briefSec && !slices.ContainsFunc(p.findings[:slices.Index(p.findings, f)], isSmaller) {
			caution = "This run was brief: check that a full one behaves alike."
		}
	}
	a.Message = sentences(f.message, how, worth, caution)
	if p.array && f.job.ArrayIndex != nil {
		a.Evidence = fmt.Sprintf("task %d, the largest of %d: %s", *f.job.ArrayIndex, len(p.jobs), a.Evidence)
	}
	return a
}
