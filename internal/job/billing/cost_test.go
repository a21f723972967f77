package billing

import (
	"math"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func attempt(number int, queue string, cpus, gpus int, memGiB, hours float64) schema.Attempt {
	return schema.Attempt{
		Attempt: number, Hosts: []string{"n1"}, DurationSec: hours * 3600,
		SUInputs: schema.SUInputs{
			Queue: queue, NCPUs: &cpus, NGPUs: &gpus, MemBytes: new(uint64(memGiB * gib)),
			NCPUsSource: "booking", WalltimeUsedSec: hours * 3600, WalltimeSource: "scheduler",
		},
	}
}

func job(queue string, cpus, gpus int, memGiB, hours float64) *schema.Merged {
	return &schema.Merged{NumNodesReporting: 1, Attempts: []schema.Attempt{attempt(1, queue, cpus, gpus, memGiB, hours)}}
}

// using gives a job's one node its usage.
func using(m *schema.Merged, busyCPUs, memGiB float64, gpuPcts ...float64) *schema.Merged {
	a := &m.Attempts[0]
	a.CPUCoreSeconds, m.Scopes = busyCPUs*a.DurationSec, schema.Scopes{CPUScope: "job", MemScope: "job"}
	m.PerNode = []schema.MergedNode{{Scopes: m.Scopes, DurationSec: a.DurationSec, MemWorkingPeakBytes: new(uint64(memGiB * gib)), MemPeakBytes: 1 << 40}}
	for _, pct := range gpuPcts {
		m.GPUs = append(m.GPUs, schema.GPUSummary{UtilPctAvg: &pct})
	}
	return m
}

func gadi(t *testing.T) *Rates {
	rates, err := Load(Gadi)
	rig.Must(t, err)
	return rates
}

func slurmRates(t *testing.T, flags, queue string) *Rates {
	t.Helper()
	rates, err := Parse("site.toml", []byte("date = 2026-01-31\nmodel = 'slurm'\npriority_flags = '"+flags+"'\n[queues.q]\n"+queue))
	rig.Must(t, err)
	return rates
}

func costOf(t *testing.T, rates *Rates, m *schema.Merged) *schema.Cost {
	t.Helper()
	cost, err := rates.Cost(m)
	rig.Must(t, err)
	return cost
}

// At 11.118 s this job costs 0.9265 SU, which must not round up in one place and down in the other.
func TestACostAndItsArithmeticRoundAlike(t *testing.T) {
	rates := slurmRates(t, "", "rate = 100\nweights = 'CPU=1.0,Mem=0.5G'")
	for ms := 11_000.0; ms < 13_000; ms++ {
		cost := costOf(t, rates, job("q", 2, 0, 2, ms/1000/3600))
		if !strings.HasSuffix(cost.Arithmetic, " = "+SU(cost.SU)) {
			t.Fatalf("after %v ms the cost is %s, but its arithmetic is %s", ms, SU(cost.SU), cost.Arithmetic)
		}
	}
}

func TestNCIsPublishedCharges(t *testing.T) {
	for _, c := range []struct {
		queue      string
		cpus, gpus int
		memGiB     float64
		su, setBy  string
	}{
		{"normal", 4, 0, 16, "40 SU", CPU}, {"normal", 8, 0, 16, "80 SU", CPU},
		{"normal", 8, 0, 128, "320 SU", Memory}, {"normal", 8, 0, 192, "480 SU", Memory},
		{"express", 8, 0, 16, "240 SU", CPU},
		{"gpuvolta", 12, 1, 90, "180 SU", GPU}, {"gpuvolta", 12, 1, 380, "716.23 SU", Memory},
	} {
		for _, queue := range []string{c.queue, c.queue + "-exec"} {
			if cost := costOf(t, gadi(t), job(queue, c.cpus, c.gpus, c.memGiB, 5)); SU(cost.SU) != c.su || cost.SetBy != c.setBy || cost.LowerBound {
				t.Errorf("%+v costs %+v", c, cost)
			}
		}
	}
}

func TestSlurmsExamples(t *testing.T) {
	const weights = "weights = 'CPU=1.0,Mem=0.25G,GRES/gpu=2.0,license/licA=1.5'\n"
	const licensed = weights + "licenses = 'licA'"
	for _, c := range []struct {
		flags, queue string
		gpus         int
		memGiB, su   float64
	}{
		{"", weights, 0, 8, 3}, {"", licensed, 0, 8, 4}, {"", licensed, 0, 10, 5},
		{maxTRES, weights, 0, 8, 2}, {maxTRESGRES, weights, 0, 8, 2},
		{"", "weights = 'Mem=0.25'", 0, 8, 2048}, {"", "weights = 'Mem=.25G'", 0, 8, 2},
		// These follow from its rules.
		{"", "", 1, 8, 1}, {"", weights, 1, 8, 5}, {maxTRES, weights, 3, 8, 6}, {maxTRESGRES, weights, 1, 8, 4},
		{"no_fair_tree, max_tres", licensed + "\nrate = 0.5", 0, 8, 1.5},
		{"", "weights = 'Node=3,GRES/gpu=1,GRES/gpu:a100=4'", 2, 8, 13},
		{"", "weights = 'Mem=1024T,CPU=0.9'", 0, 8, 8},
	} {
		if cost := costOf(t, slurmRates(t, c.flags, c.queue), job("q", 1, c.gpus, c.memGiB, 1)); cost.SU != c.su {
			t.Errorf("%+v costs %v: %s", c, cost.SU, cost.Arithmetic)
		}
	}
}

// These are what Slurm 22.05 gave as billing= for jobs of two nodes and two CPUs.
func TestWhatARealSlurmBilled(t *testing.T) {
	for weights, billed := range map[string][3]float64{"CPU=1.0,Mem=0.9G,Node=0.5": {3, 4, 5}, "CPU=0.3,Mem=0.25": {128, 512, 750}} {
		for i, memMiB := range []float64{512, 2048, 3000} {
			m := job("q", 2, 0, memMiB/1024, 1)
			m.NumNodesAllocated = new(2)
			if cost := costOf(t, slurmRates(t, "", "weights = '"+weights+"'"), m); cost.SU != billed[i] {
				t.Errorf("%s, want %v", cost.Arithmetic, billed[i])
			}
		}
	}
}

func TestTheArithmetic(t *testing.T) {
	const weights = "weights = 'CPU=1.0,Mem=0.25G,GRES/gpu=2.0'"
	requeued := job("normal", 48, 0, 190, 1.5)
	requeued.Attempts = append(requeued.Attempts, attempt(2, "normal", 4, 0, 32, 0.25))
	for wanted, cost := range map[string]*schema.Cost{
		"3 SU x max(12 CPUs, 380 GiB x 48 / 382 GiB = 47.749) x 5 h = 716.23 SU":   costOf(t, gadi(t), job("gpuvolta", 12, 1, 380, 5)),
		"billing 3 (1 CPU x 1 + 10 GiB x 0.25 = 3.5, rounded down) x 2 h = 6 SU":   costOf(t, slurmRates(t, "", weights), job("q", 1, 0, 10, 2)),
		"billing 6 (max(4 CPUs x 1, 8 GiB x 0.25) + 1 GPU x 2) x 0.01 h = 0.06 SU": costOf(t, slurmRates(t, maxTRESGRES, weights), job("q", 4, 1, 8, 0.01)),
		"attempt 1: 2 SU x max(48 CPUs, 190 GiB x 48 / 192 GiB = 47.5) x 1.5 h = 144 SU; " +
			"attempt 2: 2 SU x max(4 CPUs, 32 GiB x 48 / 192 GiB = 8) x 0.25 h = 4 SU; in all 148 SU": costOf(t, gadi(t), requeued),
	} {
		if cost.Arithmetic != wanted || !strings.HasSuffix(wanted, " "+SU(cost.SU)) {
			t.Errorf("%v SU by %q, want %q", cost.SU, cost.Arithmetic, wanted)
		}
	}
}

func TestWhatPaidForIdleResources(t *testing.T) {
	halfMeasured := using(job("normal", 8, 0, 16, 5), 2, 1)
	halfMeasured.Attempts[0].SUInputs.WalltimeUsedSec *= 2
	nodeMissing := using(job("normal", 8, 0, 16, 5), 1, 1)
	nodeMissing.NumNodesAllocated = new(2)
	sum := slurmRates(t, "", "weights = 'CPU=1,Mem=0.25G,GRES/gpu=10'")
	for name, c := range map[string]struct {
		rates    *Rates
		job      *schema.Merged
		su, idle float64
	}{
		"all used":                {gadi(t), using(job("normal", 8, 0, 16, 5), 8, 1), 80, 0},
		"nothing used":            {gadi(t), using(job("normal", 8, 0, 16, 5), 0, 0), 80, 80},
		"a quarter of the CPUs":   {gadi(t), using(job("normal", 8, 0, 16, 5), 2, 1), 80, 60},
		"memory that was needed":  {gadi(t), using(job("normal", 8, 0, 128, 5), 1, 128), 320, 0},
		"memory that was not":     {gadi(t), using(job("normal", 8, 0, 128, 5), 8, 4), 320, 240},
		"CPUs that a GPU brings":  {gadi(t), using(job("gpuvolta", 12, 1, 90, 5), 1, 4, 100), 180, 0},
		"one of two GPUs":         {gadi(t), using(job("gpuvolta", 24, 2, 90, 5), 1, 4, 100, 0), 360, 180},
		"a GPU with no reading":   {gadi(t), using(job("gpuvolta", 12, 1, 90, 5), 1, 4), 180, 0},
		"time with no reading":    {gadi(t), halfMeasured, 160, 60},
		"a node with no reading":  {gadi(t), nodeMissing, 80, 30},
		"a part of each resource": {sum, using(job("q", 4, 1, 16, 1), 1, 8, 50), 18, 3 + 2 + 5},
	} {
		if cost := costOf(t, c.rates, c.job); cost.SU != c.su || math.Abs(*cost.IdleSU-c.idle) > 1e-6 {
			t.Errorf("%s: %v SU, %v idle; want %v and %v", name, cost.SU, *cost.IdleSU, c.su, c.idle)
		}
	}
	if cost := costOf(t, gadi(t), job("normal", 8, 0, 16, 5)); cost.IdleSU != nil {
		t.Errorf("%v SU are idle, though nothing was measured", *cost.IdleSU)
	}
}

func TestALowerBound(t *testing.T) {
	region, second := job("normal", 8, 0, 16, 5), job("normal", 8, 0, 16, 5)
	region.Attempts[0].SUInputs.WalltimeSource, second.Attempt = "measured", 2
	if !costOf(t, gadi(t), region).LowerBound || !costOf(t, gadi(t), second).LowerBound {
		t.Error("a job with unknown time is given as exact")
	}
}

func TestWhyThereIsNoCost(t *testing.T) {
	typed := slurmRates(t, "", "weights = 'GRES/gpu:a100=4,GRES/gpu:h100=9'")
	for reason, c := range map[string]struct {
		rates  *Rates
		change func(*schema.Merged, *schema.SUInputs)
	}{
		`no queue "hugemem", only express, gpuvolta, normal`: {gadi(t), func(_ *schema.Merged, in *schema.SUInputs) { in.Queue = "hugemem" }},
		"queue is unknown": {gadi(t), func(_ *schema.Merged, in *schema.SUInputs) { in.Queue = "unknown" }},
		"--total-mem":      {gadi(t), func(_ *schema.Merged, in *schema.SUInputs) { in.MemBytes = nil }},
		"--total-cpus": {gadi(t), func(m *schema.Merged, in *schema.SUInputs) {
			in.NCPUsSource, m.Sources = "cpusets", []schema.SourceCoverage{{Name: "cpuset", Status: "ok", Scope: "process-tree"}}
		}},
		"--total-gpus":       {typed, func(_ *schema.Merged, in *schema.SUInputs) { in.Queue, in.NGPUs = "q", nil }},
		"differ by type":     {typed, func(_ *schema.Merged, in *schema.SUInputs) { in.Queue = "q" }},
		"record the booking": {gadi(t), func(m *schema.Merged, _ *schema.SUInputs) { m.Attempts = nil }},
		"no node":            {gadi(t), func(m *schema.Merged, _ *schema.SUInputs) { *m = schema.Merged{} }},
	} {
		m := job("normal", 8, 1, 16, 5)
		c.change(m, &m.Attempts[0].SUInputs)
		if cost, err := c.rates.Cost(m); cost != nil || err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %+v and %v, want %q", cost, err, reason)
		}
	}
}

func BenchmarkCost(b *testing.B) {
	rates, _ := Load(Gadi)
	m := using(job("gpuvolta", 24, 2, 90, 5), 1, 4, 100, 0)
	for b.Loop() {
		if _, err := rates.Cost(m); err != nil {
			b.Fatal(err)
		}
	}
}

func TestGPUsThatTheBookingDoesNotTell(t *testing.T) {
	weighted := slurmRates(t, "", "weights = 'CPU=1,GRES/gpu=10'")
	untold := func(queue, scope string, gpuPcts ...float64) *schema.Merged {
		m := using(job(queue, 24, 0, 90, 1), 1, 4, gpuPcts...)
		m.Attempts[0].SUInputs.NGPUs = nil
		m.Sources = []schema.SourceCoverage{{Name: schema.SourceGPU, Status: schema.StatusOK, Scope: scope}}
		return m
	}
	nodeMissing := untold("q", schema.ScopeJob, 100)
	nodeMissing.NumNodesAllocated = new(2)
	for name, c := range map[string]struct {
		job *schema.Merged
		su  float64
	}{"none seen": {untold("q", ""), 24}, "the job's own": {untold("q", schema.ScopeJob, 100, 0), 44}, "a node is missing": {nodeMissing, 44}} {
		if cost := costOf(t, weighted, c.job); cost.SU != c.su || !cost.LowerBound || !strings.Contains(cost.Arithmetic, "as booked") {
			t.Errorf("%s: %+v, want at least %v SU", name, cost, c.su)
		}
	}
	if cost, err := weighted.Cost(untold("q", schema.ScopeNode, 100, 0)); err == nil {
		t.Errorf("the whole node's GPUs were charged: %+v", cost)
	}
	if cost := costOf(t, gadi(t), untold("gpuvolta", schema.ScopeNode, 100, 0)); cost.SetBy != GPU || *cost.IdleSU != 36 || cost.LowerBound {
		t.Errorf("with 12 CPUs to each GPU: %+v, %v idle", cost, *cost.IdleSU)
	}
}

func TestMemoryWithNoReadingIsNotIdle(t *testing.T) {
	m := using(job("normal", 8, 0, 128, 5), 8, 0)
	m.PerNode[0].MemWorkingPeakBytes, m.PerNode[0].MemPeakBytes = nil, 0
	if cost := costOf(t, gadi(t), m); *cost.IdleSU != 0 {
		t.Errorf("%v SU are idle", *cost.IdleSU)
	}
}

func TestAPartOfAGPUIsChargedAsOne(t *testing.T) {
	for flags, want := range map[string]string{
		"":              "billing 8 (2 CPUs x 1 + 1 shard x 4 + 25 MPS shares x 0.08) x 1 h = 8 SU",
		"MAX_TRES_GRES": "billing 8 (max(2 CPUs x 1) + 1 shard x 4 + 25 MPS shares x 0.08) x 1 h = 8 SU",
	} {
		m := using(job("q", 2, 0, 1, 1), 2, 1, 50)
		m.Attempts[0].SUInputs.NGPUs, m.Attempts[0].Booking = nil, &schema.Booking{GPUShards: 1, GPUMPS: 25}
		cost := costOf(t, slurmRates(t, flags, "weights = 'CPU=1,GRES/gpu=32,GRES/shard=4,GRES/mps=0.08'"), m)
		if cost.Arithmetic != want || cost.SetBy != GPU || cost.LowerBound {
			t.Errorf("got %+v", cost)
		}
	}
}

func TestSlurmsOwnBillingComesFirst(t *testing.T) {
	rates, fewer := slurmRates(t, "", "rate = 2\nweights = 'CPU=1,GRES/gpu:a100=9,GRES/gpu:t4=2'"), Unlimited()
	fewer.CPUs = 1
	for _, c := range []struct {
		gpus, billing int
		saving        float64
		setBy         string
	}{{0, 4, 6, CPU}, {0, 7, 0, Reported}, {1, 6, 0, Reported}} {
		m := using(job("q", 4, c.gpus, 1, 1), 1, 1)
		m.Attempts[0].Booking = &schema.Booking{Billing: &c.billing}
		cost := costOf(t, rates, m)
		if cost.SU != float64(2*c.billing) || cost.SetBy != c.setBy || rates.ChargeOf(m).Saving(fewer, 1) != c.saving || (cost.IdleSU == nil) != (c.setBy == Reported) {
			t.Errorf("billing=%d: got %+v", c.billing, cost)
		}
	}
	m := job("normal", 4, 0, 16, 5)
	m.Attempts[0].Booking = &schema.Booking{Billing: new(99)}
	if cost := costOf(t, gadi(t), m); cost.SU != 40 {
		t.Errorf("NCI's model took Slurm's billing: %s", cost.Arithmetic)
	}
}

func TestTheWeightsSuffixes(t *testing.T) {
	for weights, billed := range map[string]float64{
		"Mem=1": 2048, "Mem=1K": 2048, "Mem=1M": 2048, "Mem=1G": 2, "Mem=1024T": 2, "GRES/gpu=2048K": 4, "GRES/gpu=1048576M": 2,
	} {
		if cost := costOf(t, slurmRates(t, "", "weights = '"+weights+"'"), job("q", 1, 2, 2, 1)); cost.SU != billed {
			t.Errorf("%s: %s, want %v", weights, cost.Arithmetic, billed)
		}
	}
}
