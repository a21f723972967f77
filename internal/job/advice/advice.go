// Package advice suggests what to change in a job's next submission. Each rule has its own file, with
// its thresholds. trust.go decides when there is enough evidence for a smaller request, and the
// directives files write a request in a scheduler's syntax.
//
// The rules build one next request together, in a fixed order, so that a user can follow all of their
// lines or only some.
package advice

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/schema"
)

// A rule examines one job. In an array, it examines the task with the greatest size.
type rule struct {
	code  string
	size  func(*job) float64
	apply func(*plan, *job) *finding
}

// rules are in the order in which they are applied. A later rule may stay silent because an earlier one has a finding.
var rules = []rule{ //nolint:gochecknoglobals // it is never changed
	{codeStalled, stalledSize, stalled},
	{codeOOM, oomSize, oom},
	{codeMemoryGrowth, growthSize, memoryGrowth},
	{codeMemoryTight, workingSize, memoryTight},
	{codeOutsideWork, outsideSize, outsideWork},
	{codeSharedPages, workingSize, sharedPages},
	{codeStarved, cpuSize, starved},
	{codeIdleNode, idleNodeSize, idleNode},
	{codeIdleGPU, idleGPUSize, idleGPU},
	{codeShallowGPU, idleGPUSize, shallowGPU},
	{codeBinding, cpuSize, binding},
	{codeOversubscribed, cpuSize, oversubscribed},
	{codeImbalance, cpuSize, imbalance},
	{codeMPIWait, waitSize, mpiWait},
	{codeThreadWait, waitSize, threadWait},
	{codeGPUWait, waitSize, gpuWait},
	{codeIdleCores, cpuSize, idleCores},
	{codeSmallIO, cpuSize, smallFiles},
	{codeLowCPU, cpuSize, lowCPU},
	{codeMemoryOverbooked, memorySize, memoryOverbooked},
	{codeWalltime, walltimeSize, walltime},
}

// codeArray is not a rule. It marks advice that explains why a task or an array gets no smaller request.
const codeArray = "array"

// finding is the result of a rule.
type finding struct {
	code              string
	job               *job
	message, evidence string
	change            request  // the parts of the request to change; the rest is zero
	smaller           bool     // the change asks for less of something
	script            []string // lines that are not the scheduler's
	// These place it among the others.
	urgent     bool    // the job failed, may fail, or cannot be judged
	waste      float64 // the share of the booking that its cause wasted, where no change tells
	savingSU   *float64
	savingNote string // why the rates show no saving
}

// plan is the next request for some jobs, as the rules work it out.
type plan struct {
	rates       *billing.Rates
	tasks       []Task // every job
	jobs        []*job // those that a rule may examine
	array       bool   // the jobs are the tasks of one array
	loneTask    bool   // the job is one task of an array
	arrayReason string
	floor       request // what other runs of the job have needed; its memory has no headroom
	next        request
	// movedBytes is the memory that each remaining node must take over from the nodes that are dropped.
	movedBytes float64
	findings   []*finding
}

// For advises on one job. rates may be nil.
func For(j *schema.Merged, rates *billing.Rates) []schema.Advice { return ForRun(j, rates, nil) }

// ForRun is [For], but advises no less than other runs of the same job have needed.
func ForRun(j *schema.Merged, rates *billing.Rates, others []Needs) []schema.Advice {
	only := newJob(j, rates)
	p := &plan{rates: rates, jobs: []*job{only}, tasks: []Task{only.task(rates)}}
	advice := p.run()
	if j.ArrayJobID == "" || len(advice) == 0 {
		return p.heedOtherRuns(advice, others)
	}
	alone := &plan{rates: rates, jobs: p.jobs, tasks: p.tasks, loneTask: true}
	return append(alone.run(), schema.Advice{
		Code:     codeArray,
		Message:  "One request serves every task, so one task is not enough to size it. See: jobsum show " + human.ShellWord(j.ArrayJobID),
		Evidence: "this job is a task of array " + j.ArrayJobID,
	})
}

func isSmaller(f *finding) bool { return f.smaller }

func (p *plan) run() (advice []schema.Advice) {
	for _, r := range rules {
		j := highest(p.jobs, r.size)
		if len(j.nodes) == 0 {
			continue
		}
		if f := r.apply(p, j); f != nil {
			f.code, f.job = r.code, j
			p.findings, p.next = append(p.findings, f), p.next.with(f.change)
		}
	}
	for _, f := range p.findings {
		if f.smaller {
			f.savingSU, f.savingNote = p.saving(f)
		}
	}
	p.order()
	for _, f := range p.findings {
		advice = append(advice, p.conclude(f))
	}
	return advice
}

func (p *plan) found(codes ...string) bool {
	return slices.ContainsFunc(p.findings, func(f *finding) bool { return slices.Contains(codes, f.code) })
}

func (p *plan) conclude(f *finding) schema.Advice {
	lines, how := f.job.directives(f.change, p.next)
	if p.next.heapLine != "" && (f.change.heapLine != "" || lines != nil && f.change.walltimeSec == 0) { // it goes wherever the memory may
		lines = append(lines, p.next.heapLine)
	}
	a := schema.Advice{Code: f.code, Evidence: f.evidence, Directives: append(lines, f.script...), SavingSU: f.savingSU}
	var caution string
	if f.smaller && f.job.elapsed < briefSec && !slices.ContainsFunc(p.findings[:slices.Index(p.findings, f)], isSmaller) {
		caution = "This run was brief: check that a full run behaves the same way."
	}
	a.Message = sentences(f.message, how, f.job.stageNote(f.code), f.savingNote, caution)
	if p.array && f.job.ArrayIndex != nil {
		a.Evidence = fmt.Sprintf("task %d, the largest of %d: %s", *f.job.ArrayIndex, len(p.tasks), a.Evidence)
	}
	return a
}
