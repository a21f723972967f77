package synth

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// slowEvery is how often the bulky events are logged.
const slowEvery = 30 * time.Second

// node is one logger's state.
type node struct {
	Job
	rank    int
	start   schema.Start
	random  *rand.Rand
	began   time.Duration
	samples uint64
	totals  totals
	slow    window // since the last bulky events
}

// window is what the programs event needs.
type window struct {
	from   time.Duration
	cpuSec float64
}

// Records returns pointers to the records of one node's log, in order.
func (j Job) Records(rank int) iter.Seq[any] {
	return func(yield func(any) bool) {
		n := newNode(j.withDefaults(), rank)
		goOn := true
		n.run(func(at time.Duration, records ...any) bool {
			for _, record := range records {
				if sample, ok := record.(*schema.Sample); ok && n.Sample != nil {
					n.Sample(rank, at, sample)
				} else if !ok && n.Event != nil {
					n.Event(rank, at, record)
				}
				goOn = goOn && yield(record)
			}
			return goOn
		})
	}
}

func newNode(j Job, rank int) *node {
	n := &node{Job: j, rank: rank, random: rand.New(rand.NewPCG(j.Seed, uint64(rank))), began: j.Late[rank]}
	n.slow.from, n.totals.gpuJoules = n.began, make([]float64, j.GPUs)
	cpus := make([]int, j.CPUs)
	for id := range cpus {
		cpus[id] = id
	}
	seconds := uint64(j.Walltime.Seconds())
	_, offset := j.Start.Zone()
	n.start = schema.Start{
		Event: schema.EventStart, Identity: j.Identity, Lineage: j.Lineage, T: j.unix(n.began), Hostname: j.Host(rank), NodeRank: new(rank),
		BookedWalltime: fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), BookedWalltimeSec: seconds,
		BookedMem: fmt.Sprintf("%db", j.MemBytes), BookedMemBytes: j.MemBytes,
		BookedMemSource: "cgroup-limit", BookedMemIsPerNode: true,
		Booking: j.booking(), BookedCPUs: new(j.CPUs), AllowedCPUs: cpus, PhysicalCores: new(j.CPUs),
		NumNodes: new(j.Nodes), TasksPerNode: new(1), CPUsPerTask: new(j.CPUs),
		CgroupVersion: "cgroup-v2", LoggerVersion: loggerVersion, IntervalSec: j.Interval.Seconds(), UTCOffsetSec: &offset,
	}
	return n
}

func (n *node) run(emit func(at time.Duration, records ...any) bool) {
	end, closed := n.Duration, !n.Running
	if at, killed := n.Killed[n.rank]; killed {
		end, closed = min(end, at), false
	}
	emit(n.began, new(n.start))
	emit(n.began, n.sources()...)
	load, marks := *n.Load, n.Marks
	for from := n.began; from < end; {
		for ; len(marks) > 0 && marks[0].At <= from; marks = marks[1:] {
			emit(from, n.slowEvents(from, load)...)
			emit(from, &schema.Mark{Event: schema.EventMark, T: n.unix(max(marks[0].At, n.began)), Name: marks[0].Name})
			if marks[0].Load != nil {
				load = *marks[0].Load
			}
		}
		at := from + n.Interval - time.Duration(n.Start.Add(from).UnixNano())%n.Interval
		if len(marks) > 0 {
			at = min(at, marks[0].At)
		}
		if at > end && !closed {
			return
		}
		at = min(at, end)
		now := n.vary(load, at)
		if !emit(at, n.sample(from, at, now)) {
			return
		}
		if at-n.slow.from >= slowEvery || at == end && closed {
			emit(at, n.slowEvents(at, now)...)
		}
		if n.App && n.rank == 0 {
			emit(at, n.scrape(at, now))
		}
		if n.Extra != nil {
			emit(at, n.Extra(n.rank, at)...)
		}
		from = at
	}
	if cpu := metric.Round(n.totals.cpu, 6); closed {
		emit(end, &schema.End{
			Event: schema.EventEnd, UserID: n.UserID, JobID: n.JobID, T: n.unix(end), Exit: schema.ExitOf(new(n.ExitStatus)),
			DurationSec: (end - n.began).Seconds(), Samples: n.samples, CPUCoreSeconds: cpu, CPUCoreHours: cpu / 3600,
		})
	}
}

func (n *node) sources() (records []any) {
	add := func(scope string, names ...string) {
		for _, name := range names {
			records = append(records, &schema.SourceChange{Event: schema.EventSource, T: n.start.T, Name: name, Status: schema.StatusOK, Scope: scope})
		}
	}
	add("", schema.SourceScheduler)
	add(schema.ScopeJob, schema.SourceProcesses, schema.SourceCPU, schema.SourceMemory, schema.SourcePressure, schema.SourceCpuset)
	add(schema.ScopeCpuset, schema.SourceCores)
	add(schema.ScopeNode, schema.SourceNetwork)
	if n.WholeNode {
		add(schema.ScopeNode, schema.SourceNodeCPU, schema.SourceNodeMemory, schema.SourceNodeDisk, schema.SourceDiskSpace,
			schema.SourceInfiniBand, schema.SourceLustre, schema.SourceEnergy, schema.SourceTemperature)
	}
	if n.GPUs > 0 {
		add(schema.ScopeJob, schema.SourceGPU)
	}
	if n.App && n.rank == 0 {
		add("", schema.SourceScrape)
	}
	return slices.Clip(records)
}

// vary adds a slow wave that all nodes share, as in a parallel job, and each node's own noise.
func (n *node) vary(l Load, at time.Duration) Load {
	step := float64(at) / float64(n.Interval)
	wave := 1 + 0.03*math.Sin(step/9) + 0.02*math.Sin(step/31)
	if factor, ok := n.Outliers[n.rank]; ok {
		wave *= factor
	}
	l.CPU, l.GPUBusy, l.GPUWork = n.share(l.CPU*wave, 0.03), n.share(l.GPUBusy*wave, 0.02), n.share(l.GPUWork*wave, 0.04)
	l.Memory, l.IOWait, l.Steal = n.share(l.Memory*(1+0.02*math.Sin(step/17)), 0.004), n.share(l.IOWait, 0.3), n.share(l.Steal, 0.2)
	l.Read, l.Write, l.Net = n.noisy(l.Read, 0.2), n.noisy(l.Write, 0.2), n.noisy(l.Net, 0.3)
	l.Fabric, l.Requests = n.noisy(l.Fabric*wave, 0.08), n.noisy(l.Requests*wave, 0.1)
	if n.Shape != nil {
		n.Shape(n.rank, at, &l)
	}
	return l
}

func (n *node) noisy(value, spread float64) float64 {
	return max(0, value*(1+spread*n.random.NormFloat64()))
}

func (n *node) share(value, spread float64) float64 { return min(1, n.noisy(value, spread)) }
