package sizing

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/schema"
)

// Kind is one kind of job, and the request that serves all its runs. Its JSON is interface;
// docs/reference/history.md has the keys.
type Kind struct {
	Name
	Runs  int `json:"runs"`
	Nodes int `json:"num_nodes"`
	Request
	// Booked is what the newest run on so many nodes had, and Largest the most that any run used.
	Booked  Request `json:"booked"`
	Largest Request `json:"largest"`
	// KilledAtLimit counts the runs that are lower bounds.
	KilledAtLimit int      `json:"runs_killed_at_limit"`
	Backtest      Backtest `json:"backtest"`
	// Sizes is absent unless the runs fall into clearly different ones. The smallest is first.
	Sizes []Size   `json:"sizes,omitempty"`
	Notes []string `json:"notes,omitempty"`

	// FromSlurmExecutor is true if a run was named by Snakemake's Slurm executor, which needs version 8.
	FromSlurmExecutor bool `json:"-"`
	model             *Run
}

// Request is over all nodes, as a booking is. Zero is unknown.
type Request struct {
	NCPUs       int    `json:"ncpus,omitempty"`
	MemBytes    uint64 `json:"mem_bytes,omitempty"`
	WalltimeSec uint64 `json:"walltime_sec,omitempty"`
}

func (a amounts) on(nodes int) Request {
	return Request{int(a[cpus]) * nodes, uint64(a[memory]) * uint64(nodes), uint64(a[walltime] + 0.5)}
}

// Advise sorts runs into their kinds. Those that have most to save come first, and then those with most runs.
func Advise(runs []*Run) []*Kind {
	byName := map[Name][]*Run{}
	for _, r := range runs {
		byName[r.Name] = append(byName[r.Name], r)
	}
	kinds := make([]*Kind, 0, len(byName))
	for _, runs := range byName {
		kinds = append(kinds, kindOf(runs))
	}
	slices.SortFunc(kinds, func(a, b *Kind) int {
		return cmp.Or(cmp.Compare(opt.Value(b.Backtest.SUSaved), opt.Value(a.Backtest.SUSaved)), b.Runs-a.Runs,
			strings.Compare(a.Text, b.Text), strings.Compare(a.User, b.User), strings.Compare(a.Tool, b.Tool))
	})
	return kinds
}

func kindOf(runs []*Run) *Kind {
	slices.SortFunc(runs, func(a, b *Run) int {
		if order := cmp.Compare(a.end, b.end); order != 0 {
			return order
		}
		return compareIDs(a.id, b.id)
	})
	k := &Kind{Name: runs[0].Name, Runs: len(runs), model: modelOf(runs)}
	var booked, largest amounts
	for _, r := range runs {
		k.FromSlurmExecutor = k.FromSlurmExecutor || k.Tool == Snakemake && endsInUUID(r.jobName)
		if r.killedAtALimit() {
			k.KilledAtLimit++
		}
		for of := range resources {
			booked[of], largest[of] = k.model.need[of].Booked, max(largest[of], r.need[of].Used)
		}
	}
	// Digits that every run has are part of the name, as in bowtie2.
	if k.Tool == "" && !slices.ContainsFunc(runs, func(r *Run) bool { return r.jobName != runs[0].jobName }) {
		k.Text = cmp.Or(runs[0].jobName, k.Text)
	}
	all := ruleOf(runs)
	request := all.request()
	if tasks := float64(k.model.tasks); request[cpus] > tasks { // each task gets as many
		request[cpus] = math.Ceil(request[cpus]/tasks) * tasks
	}
	k.Nodes = k.model.nodes
	k.Request, k.Booked, k.Largest = request.on(k.Nodes), booked.on(k.Nodes), largest.on(k.Nodes)
	k.Backtest = backtest(runs, request)
	k.Sizes = sizesOf(runs)
	k.Notes = k.notes(runs, all)
	return k
}

// modelOf returns the run whose layout a request keeps: the newest of those on most nodes.
func modelOf(runs []*Run) *Run {
	model := runs[0]
	for _, r := range runs {
		if r.nodes >= model.nodes {
			model = r
		}
	}
	return model
}

func ruleOf(runs []*Run) *rule {
	x := &rule{}
	for _, r := range runs {
		x.add(r)
	}
	return x
}

// compareIDs puts 9 before 10.
func compareIDs(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// Model returns the run whose layout the request keeps.
func (k *Kind) Model() *Run { return k.model }

// Directives spells the request for a job script, and says how the lines fit into it. model is the summary of
// [Kind.Model]. scheduler is "slurm" or "pbs", or "" for the job's own.
func (k *Kind) Directives(model *schema.Merged, rates *billing.Rates, scheduler string) (lines []string, how string) {
	r := advice.Request{Nodes: k.Nodes, CPUs: k.NCPUs / k.Nodes, MemBytes: k.MemBytes / uint64(k.Nodes), WalltimeSec: k.WalltimeSec}
	if r.CPUs%k.model.tasks == 0 && k.NCPUs >= k.Booked.NCPUs {
		r.Tasks = k.model.tasks
	}
	return advice.Directives(model, rates, scheduler, r)
}
