package energy

import (
	"fmt"
	"testing"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

func joules(kWh float64) *float64 { return new(kWh * joulesPerKWh) }

// job held some CPUs on each of some nodes of 64 cores and 128 threads, for an hour, all of it measured.
type job struct{ schema.Merged }

func jobOf(cpus ...int) *job {
	j := &job{}
	j.Sources = []schema.SourceCoverage{{Name: schema.SourceCpuset, Scope: schema.ScopeJob}, {Name: schema.SourceGPU, Scope: schema.ScopeJob}}
	a, total := schema.Attempt{DurationSec: 3600}, 0
	for i, n := range cpus {
		host := fmt.Sprint("n", i)
		a.Hosts, total = append(a.Hosts, host), total+n
		j.PerNode = append(j.PerNode, schema.MergedNode{
			Hostname: host, DurationSec: 3600, CPUs: n, BookedCPUs: new(n), CPUScope: schema.ScopeJob, Inventory: &schema.Inventory{Cores: 64, Threads: 128},
		})
	}
	a.Booking = &schema.Booking{NCPUs: &total}
	a.SUInputs = schema.SUInputs{NCPUs: &total, NCPUsSource: "booking", MemBytes: new(uint64(100 << 30)), NGPUs: new(0), WalltimeUsedSec: 3600}
	j.Attempts, j.NumNodesAllocated = []schema.Attempt{a}, new(len(cpus))
	return j
}

// counters gives a node's counters in kWh. It lacks those that are 0.
func (j *job) counters(node int, whole, accel, cpu float64) *job {
	set := func(own, total **float64, kWh float64) {
		if kWh > 0 {
			*own, *total = joules(kWh), opt.Sum(*total, joules(kWh))
		}
	}
	n := &j.PerNode[node]
	set(&n.NodeEnergyJoules, &j.NodeEnergyJoules, whole)
	set(&n.NodeAccelEnergyJoules, &j.NodeAccelEnergyJoules, accel)
	set(&n.CPUEnergyJoules, &j.CPUEnergyJoules, cpu)
	return j
}

func (j *job) gpu(kWh float64, id schema.GPUIdentity) *job {
	g := schema.GPUSummary{Hostname: "n0", GPUIdentity: id, MeasuredSec: 3600}
	if kWh > 0 {
		g.EnergyJoules = joules(kWh)
	}
	j.GPUs, j.Attempts[0].SUInputs.NGPUs = append(j.GPUs, g), new(len(j.GPUs)+1)
	return j
}

func (j *job) with(change func(*job)) *job { change(j); return j }

func (j *job) unbooked() *job {
	j.PerNode[0].BookedCPUs, j.Attempts[0].Booking, j.Sources = nil, nil, nil
	j.Attempts[0].SUInputs = schema.SUInputs{NCPUs: new(128), NCPUsSource: "cpusets", WalltimeUsedSec: 3600}
	return j
}

// busy has the job keep so many of the node's CPUs busy, and others so many more.
func (j *job) busy(own, others float64) *job {
	j.PerNode[0].CPUCoreSeconds, j.Attempts[0].CPUCoreSeconds, j.PerNode[0].NodeCPUUserPctAvg = own*3600, own*3600, new((own+others)/128*100)
	return j
}

func TestAJobsEnergy(t *testing.T) {
	var card schema.GPUIdentity
	die, apu := schema.GPUIdentity{ParentUUID: "m", CardShare: 0.5}, schema.GPUIdentity{MemKind: schema.GPUMemShared}
	watts := Rates{WattsPerCPU: new(5.0), WattsPerGiB: new(0.4), WattsPerGPU: new(300.0)}
	for _, c := range []struct {
		name  string
		job   *job
		rates Rates
		want  string
	}{
		{"nothing measured, and no rates", jobOf(128), Rates{}, "none"},
		{"a node's counter has its GPUs and CPUs", jobOf(128).counters(0, 2, 1.2, 0.4).gpu(1, card), watts, "2 whole-nodes"},
		{"RAPL and GPUs", jobOf(128).counters(0, 0, 0, 0.4).gpu(1, card), Rates{}, "1.4 whole-nodes"},
		{"a quarter of a node", jobOf(32).counters(0, 2, 0, 0.4), Rates{}, "0.5 node-share"},
		{"and not the neighbours' GPUs", jobOf(32).counters(0, 2, 1.2, 0.4), Rates{}, "0.2 node-share"},
		{"but its own", jobOf(32).counters(0, 2, 1.2, 0.4).gpu(0.1, card), Rates{}, "0.3 node-share"},
		{"where the node does not tell its GPUs apart", jobOf(32).counters(0, 2, 0, 0.4).gpu(0.1, card), Rates{}, "0.2 node-share"},
		{"where its GPUs give no energy", jobOf(32).counters(0, 2, 1.2, 0.4).gpu(0, card), watts, "0.5 node-share"},
		{"a whole node and a bit", jobOf(128, 16).counters(0, 2, 0, 0).counters(1, 8, 0, 0), Rates{}, "3 mixed"},
		{"exclusive", jobOf(1).counters(0, 2, 0, 0).with(func(j *job) { j.Attempts[0].Booking.Exclusive = true }), Rates{}, "2 whole-nodes"},
		{"cores were booked", jobOf(64).counters(0, 2, 0, 0).with(func(j *job) { j.PerNode[0].CPUs = 128 }), Rates{}, "2 whole-nodes"},
		{"it may use CPUs that it did not book", jobOf(8).counters(0, 2, 0, 0).with(func(j *job) { j.PerNode[0].CPUs = 128 }), Rates{}, "0.125 node-share"},
		{"others ran on its node", jobOf(128).counters(0, 2, 0, 0).busy(32, 96), Rates{}, "0.5 node-share"},
		{"no booking", jobOf(128).counters(0, 2, 0, 0).unbooked().busy(1, 9), Rates{}, "0.2 node-share"},
		{"a node of unknown size", jobOf(8).counters(0, 2, 0, 0).with(func(j *job) { j.PerNode[0].Inventory = nil }), Rates{}, "none"},
		{"an earlier release's summary", jobOf(32, 32).with(func(j *job) { j.CPUEnergyJoules = joules(4) }), Rates{}, "1 node-share"},

		{"only GPUs", jobOf(32).gpu(1, card), Rates{}, "1 node-share, partial"},
		{"one die", jobOf(32).gpu(1, die), Rates{}, "0.5 node-share, partial"},
		{"both dies", jobOf(32).gpu(1, die).gpu(0, die), watts, "1.2 mixed"},
		{"an APU has its CPU", jobOf(128).counters(0, 0, 0, 0.4).gpu(1, apu), watts, "1 whole-nodes"},
		{"cards that others use", jobOf(32).gpu(1, card).with(func(j *job) {
			j.Sources[1].Scope, j.Attempts[0].SUInputs.NGPUs = schema.ScopeNode, new(0)
		}), Rates{}, "0.25 node-share, partial"},

		{"estimated", jobOf(32).gpu(0, card), watts, "0.5 estimated"},
		{"with no watts for GPUs", jobOf(32).gpu(0, card), Rates{WattsPerCPU: new(5.0)}, "0.16 estimated, partial"},
		{"estimated with no booking", jobOf(128).unbooked().busy(2, 0), watts, "0.01 estimated"},
		{"a missing node", jobOf(128).counters(0, 2, 0, 0).with(func(j *job) { j.NumNodesAllocated = new(2) }), Rates{}, "2 whole-nodes, partial"},
		{"half the time", jobOf(128).counters(0, 2, 0, 0).with(func(j *job) { j.Attempts[0].SUInputs.WalltimeUsedSec *= 2 }), watts, "2.68 mixed"},
	} {
		Fill(&c.job.Merged, c.rates)
		got, e := "none", c.job.Energy
		if e.EnergyKWh != nil {
			got = fmt.Sprint(*e.EnergyKWh, " ", e.EnergyMethod, map[bool]string{true: ", partial"}[e.EnergyPartial])
		}
		parts := tidy(opt.Value(e.EnergyWholeNodesKWh) + opt.Value(e.EnergyNodeShareKWh) + opt.Value(e.EnergyEstimatedKWh))
		if got != c.want || parts != opt.Value(e.EnergyKWh) || e.CO2eKg != nil {
			t.Errorf("%s: %s (%s), in parts %v, with emissions %v; want %s", c.name, got, c.job.EnergyNote, parts, e.CO2eKg, c.want)
		}
	}
}

func TestTheJobsOfANodeAddUpToIt(t *testing.T) {
	var sum schema.Energy
	for cpus, gpu := range map[int]float64{64: 0.7, 40: 0.5, 24: 0} {
		j := jobOf(cpus).counters(0, 2, 1.2, 0.4)
		if gpu > 0 {
			j.gpu(gpu, schema.GPUIdentity{})
		}
		Fill(&j.Merged, Rates{})
		Add(&sum, j.Energy)
	}
	if tidy(*sum.EnergyKWh) != 2 {
		t.Errorf("got %v kWh of the node's 2", *sum.EnergyKWh)
	}
}

func TestEmissionsAndTheirNotes(t *testing.T) {
	j := jobOf(32).gpu(1, schema.GPUIdentity{})
	Fill(&j.Merged, Rates{WattsPerCPU: new(6.25), GramsPerKWh: new(200.0), PUE: new(1.5)})
	const want = "0.36|1.2 kWh x PUE 1.5 x 200 g/kWh|measured as the job's share of its nodes: GPUs; estimated from the rates: CPUs and memory|" +
		"83% measured as the job's share of its nodes, 17% estimated"
	if got := fmt.Sprint(*j.CO2eKg, "|", j.CO2eNote, "|", j.EnergyNote, "|", Words(j.Energy)); got != want {
		t.Errorf("got %s", got)
	}
}
