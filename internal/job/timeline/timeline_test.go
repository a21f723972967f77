package timeline

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const epoch = 1_790_000_000

// many are as many metrics as a page draws.
func many() []metric.ID {
	return []metric.ID{
		metric.CPU, metric.CPUUser, metric.CPUSystem, metric.IOWait, metric.Steal, metric.MemWorking, metric.MemTotal, metric.Disk,
		metric.StorageRead, metric.StorageWrite, metric.CallRead, metric.CallWrite, metric.SharedRead, metric.SharedWrite, metric.NetRecv, metric.NetSent,
		metric.FabricRecv, metric.FabricSent, metric.GPUBusy, metric.GPUWork, metric.GPUMemory, metric.GPUPower, metric.Core, metric.App,
	}
}

func gap() Cell { return Cell{} }

func flat(value float64) Cell { return Cell{true, value, value} }

func manifestOf(nodes int) (m schema.Manifest) {
	for i := range nodes {
		host := fmt.Sprint("n", i)
		m.Files = append(m.Files, schema.NodeFiles{Hostname: host, NodeRank: i, Log: host + ".log", Summary: host + ".json", BookedCPUs: new(4)})
	}
	return m
}

// play makes the records of a segment of samples dt apart. each may refuse one, which is then a lost line.
func play(take func(record any), from, to, dt float64, each func(at float64, s *schema.Sample) bool) {
	take(&schema.Start{Event: schema.EventStart, T: epoch + from, IntervalSec: dt})
	for at := from + dt; at <= to; at += dt {
		s := &schema.Sample{Event: schema.EventSample, T: epoch + at, DtSec: dt, IntervalSec: dt, ElapsedSec: new(at - from), CPUUsageSec: new(0.0)}
		if each(at, s) {
			take(s)
		}
	}
}

func (t *Timeline) log(node int) func(any) {
	return func(record any) { t.Observe(t.manifest.Files[node], record) }
}

func busy(pct float64) func(float64, *schema.Sample) bool {
	return func(_ float64, s *schema.Sample) bool { s.CPUPctSum = pct; return true }
}

func wantCells(t *testing.T, s *Series, seconds float64, want ...Cell) {
	t.Helper()
	if diff := cmp.Diff(want, s.Cells(epoch, epoch+seconds, len(want)), cmpopts.EquateApprox(1e-4, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestOneSampleInTwoDaysKeepsItsHeight(t *testing.T) {
	const days = 48 * 3600
	picture := New(manifestOf(2), Want{Metrics: []metric.ID{metric.CPU}})
	for node := range 2 {
		play(picture.log(node), 0, days, 5, func(at float64, s *schema.Sample) bool {
			// Both spike at once in the first half, and in turn in the second.
			if s.CPUPctSum = 40; at == 40_005 || at == 120_000+5*float64(node) {
				s.CPUPctSum = 400
			}
			return true
		})
	}
	mean := 10 + 90*5.0/(days/2)
	wantCells(t, picture.Total(metric.CPU), days, Cell{true, mean, 100}, Cell{true, mean, 55})
	wantCells(t, picture.Node("n1").Series(metric.CPU), days, Cell{true, mean, 100}, Cell{true, mean, 100})
	spikes := slices.DeleteFunc(picture.Node("n0").Series(metric.CPU).Cells(epoch, epoch+days, 80), func(c Cell) bool { return c.Peak < 100 })
	if len(spikes) != 2 {
		t.Errorf("two spikes are drawn in %d cells", len(spikes))
	}
}

func TestAMissingNodeIsNoDipAndNoNodeIsAGap(t *testing.T) {
	m := manifestOf(3)
	m.Files[1].BookedCPUs = new(12)
	picture := New(m, Want{Metrics: []metric.ID{metric.CPU}})
	play(picture.log(0), 0, 200, 1, busy(400))
	play(picture.log(1), 0, 100, 1, busy(600))
	play(picture.log(0), 300, 400, 1, busy(0))
	wantCells(t, picture.Total(metric.CPU), 400, flat(62.5), flat(100), gap(), flat(0))
	if latest, at := picture.Total(metric.CPU).Latest(); latest != 0 || at != epoch+400 {
		t.Errorf("the latest is %v at %v: a silent node counts", latest, at)
	}
	if from, to := picture.Span(); from != epoch || to != epoch+400 {
		t.Errorf("the span is %v to %v", from, to)
	}
	if picture.Node("n2") != nil || picture.Total(metric.MemTotal) != nil || !picture.Node("n1").Silent(epoch+161) || picture.Node("n1").Silent(epoch+160) {
		t.Error("what is absent or silent is not told")
	}
}

func TestPlaceholdersAreGaps(t *testing.T) {
	picture := New(manifestOf(1), Want{Metrics: many()})
	play(picture.log(0), 0, 10, 1, func(_ float64, s *schema.Sample) bool { s.CPUUsageSec = nil; return true })
	for m := range metric.Count {
		if picture.Total(m) != nil {
			t.Errorf("metric %d has a series", m)
		}
	}
}

func TestCPUTimeThatWasFoundLateMakesNoSpike(t *testing.T) {
	picture := New(manifestOf(1), Want{Metrics: many()})
	play(picture.log(0), 0, 1, 1, func(_ float64, s *schema.Sample) bool {
		s.CPUPctSum, s.CPUUsageSec, s.CPUUserSec = 200, new(20.0), new(10.0)
		return true
	})
	wantCells(t, picture.Total(metric.CPUUser), 1, flat(25))
}

func TestALostLineOrAResetMakesNoSpike(t *testing.T) {
	picture := New(manifestOf(1), Want{Metrics: many()})
	play(picture.log(0), 0, 6, 1, func(at float64, s *schema.Sample) bool {
		s.IBRecvBytesTotal, s.CPUUserSec = new(uint64(1000*math.Mod(at, 5))), new(at)
		s.LustreReadBytesTotal, s.NFSReadBytesTotal = new(uint64(10*at)), new(uint64(at))
		return at != 3
	})
	wantCells(t, picture.Total(metric.FabricRecv), 6, flat(1000), flat(1000), gap(), flat(1000), gap(), flat(1000))
	wantCells(t, picture.Total(metric.CPUUser), 6, flat(25))
	wantCells(t, picture.Total(metric.SharedRead), 6, flat(11))
}

func TestALogOfLoggerRS(t *testing.T) {
	m := manifestOf(1)
	m.Files[0].BookedCPUs = nil
	picture := New(m, Want{Metrics: many()})
	take := picture.log(0)
	take(&schema.Start{T: epoch, AllowedCPUs: []int{0, 1}, BookedMemBytes: 800})
	for at := range uint64(2) {
		take(&schema.Sample{
			T: epoch + float64(at) + 1, CPUPctSum: 100, CgroupMemBytes: new(uint64(200)), CgroupIOReadBytes: new(1e9 + 7*at),
			GPUUtilization: []float64{20, 60}, GPUMemoryUsed: []uint64{1, 3}, GPUPower: []float64{0, 70},
			GPUIndices: []int{2, 5}, GPUMemoryTotal: []uint64{8, 8}, GPUPowerAvailable: []bool{false, true},
		})
	}
	wantCells(t, picture.Total(metric.CPU), 2, flat(50))
	wantCells(t, picture.Total(metric.StorageRead), 2, gap(), flat(7))
	wantCells(t, picture.Total(metric.GPUBusy), 2, flat(40))
	gpus := picture.Node("n0").EachGPU()
	if len(gpus) != 2 || gpus[1].Index != 5 || gpus[0].Power != nil || gpus[1].Memory.Limit() != 8 || gpus[1].Work != nil {
		t.Fatalf("the GPUs are %+v", gpus)
	}
	wantCells(t, gpus[1].Power, 2, flat(70))
	if picture.Total(metric.MemWorking) != nil || picture.Total(metric.MemTotal).Limit() != 800 {
		t.Error("memory is wrong")
	}
}

func TestPartsOfANode(t *testing.T) {
	picture := New(manifestOf(1), Want{Metrics: many()})
	take := picture.log(0)
	play(take, 0, 3, 1, func(at float64, s *schema.Sample) bool {
		s.AllowedCPUs, s.SystemPerCPUPct = []int{1, 9}, []float64{5, 80}
		take(&schema.Disk{T: s.T, Filesystems: []schema.Filesystem{{Path: "/a", UsedPct: 30}, {Path: "/b", UsedPct: 20 * at}}})
		take(&schema.Scrape{T: s.T, Series: []schema.ScrapedSeries{
			{Name: "c", Type: "counter", Labels: map[string]string{"m": "x"}, Value: new(100 + at*at)},
			{Name: "g", Type: "gauge", Value: new(-at)},
			{Name: "h", Type: "histogram", Sum: new(6 * min(at, 2)), Count: new(2 * min(at, 2))},
		}})
		return true
	})
	n := picture.Node("n0")
	if cores, app := n.Parts(metric.Core), n.Parts(metric.App); len(cores) != 1 || cores[0].Index != 1 || len(app) != 3 || app[0].Key != `c{m="x"}` {
		t.Fatalf("the parts are %+v and %+v", cores, app)
	}
	wantCells(t, n.Parts(metric.Core)[0].Series, 3, flat(80))
	wantCells(t, n.Series(metric.Disk), 3, flat(30), flat(40), flat(60))
	wantCells(t, n.Parts(metric.App)[0].Series, 3, gap(), flat(3), flat(5))
	wantCells(t, n.Parts(metric.App)[1].Series, 3, flat(-1), flat(-2), flat(-3))
	wantCells(t, n.Parts(metric.App)[2].Series, 3, gap(), flat(3), gap())
}

func TestABigJobHasPartsOnlyWhereItIsOpened(t *testing.T) {
	m := manifestOf(MostDetailed + 1)
	picture, opened := New(m, Want{Metrics: many()}), New(m, Want{Metrics: many(), Hosts: []string{"n7"}})
	play(func(record any) {
		opened.log(7)(record)
		picture.log(7)(record)
	}, 0, 4, 1, func(_ float64, s *schema.Sample) bool {
		s.GPUs = []schema.GPU{{UUID: "a", UtilPct: new(10.0)}, {UUID: "b", UtilPct: new(30.0)}}
		return true
	})
	wantCells(t, picture.Node("n7").Series(metric.GPUBusy), 4, flat(20))
	gpus := opened.Node("n7").EachGPU()
	if picture.Node("n7").EachGPU() != nil || len(gpus) != 2 {
		t.Fatalf("the opened node has %d GPUs", len(gpus))
	}
	wantCells(t, gpus[1].Busy, 4, flat(30))
}

func TestAnyWindowsKeepTheirMeanAndPeak(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s Series
		var sum, seconds, peak float64
		most := rapid.IntRange(fewestCells, 40).Draw(t, "most")
		for range rapid.IntRange(1, 50).Draw(t, "samples") {
			w := windowOf(rapid.Float64Range(0, 2e9).Draw(t, "end"), rapid.Float64Range(0, 1e6).Draw(t, "dt"))
			value := float64(rapid.IntRange(1, 100).Draw(t, "value"))
			s.add(w, reading{value: value}, most)
			sum, seconds, peak = sum+value*float64(w.to-w.from), seconds+float64(w.to-w.from), max(peak, value)
		}
		drawn := s.Cells(0, 2e9+1, rapid.IntRange(1, 100).Draw(t, "columns"))
		if whole := s.Whole(); math.Abs(whole.Mean-sum/seconds) > 0.01 || whole.Peak != peak || cap(s.strip.cells) > most ||
			!slices.ContainsFunc(drawn, func(c Cell) bool { return c.Peak == peak }) {
			t.Fatalf("got %+v in %d cells; want mean %v, peak %v", whole, cap(s.strip.cells), sum/seconds, peak)
		}
	})
}

func TestMemoryIsBounded(t *testing.T) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	one := new(uint64(1))
	gpus := slices.Repeat([]schema.GPU{{UtilPct: new(1.0), MemUsedBytes: one, PowerWatts: new(1.0), SMActivePct: new(1.0)}}, 8)
	for _, nodes := range []int{500, 10_000} {
		before := heap()
		picture := New(manifestOf(nodes), Want{Metrics: many()})
		for node := range nodes {
			// A few short samples spread over two days fill as many cells as all of them would.
			play(picture.log(node), 0, 48*3600, 4*3600, func(_ float64, s *schema.Sample) bool {
				s.DtSec, s.IntervalSec, s.GPUs, s.NodeCPUStealPct, s.NodeCPUIOWaitPct = 5, 5, gpus, new(1.0), new(1.0)
				s.MemWorkingBytes, s.CgroupMemBytes, s.NetRecvBytesTotal = one, one, one
				s.Counters = schema.Counters{
					CPUUserSec: new(1.0), CPUSystemSec: new(1.0), IOReadSyscallBytes: one, IOWriteSyscallBytes: one,
					IBRecvBytesTotal: one, IBSentBytesTotal: one, NFSReadBytesTotal: one, NFSWriteBytesTotal: one,
				}
				return true
			})
		}
		held := heap() - before
		if t.Logf("%d nodes: %.0f MiB", len(picture.Nodes()), held); held > 72 {
			t.Error("that is too much")
		}
	}
}

func TestOutliersAreWorstFirst(t *testing.T) {
	var m schema.Merged
	picture := New(manifestOf(9), Want{})
	for i := range 9 {
		host := fmt.Sprint("n", i)
		m.PerNode = append(m.PerNode, schema.MergedNode{
			Hostname: host, CPUs: 4, CPUEfficiencyPctAvg: 90 + float64(i), MemPeakBytes: 1 << 30, CPUScope: "job", MemScope: "job",
		})
		m.GPUs = append(m.GPUs, schema.GPUSummary{Hostname: host, UtilPctAvg: new(80.0)})
		m.Warnings = append(m.Warnings, schema.Warning{Hostname: host, Kind: "disk"})
		play(picture.log(i), 0, map[bool]float64{true: 100, false: 400}[i == 6], 5, busy(0))
	}
	m.PerNode[1].CPUEfficiencyPctAvg, m.PerNode[2].MemPeakBytes, m.PerNode[3].OOMKills = 12, 2<<30, new(uint64(2))
	m.GPUs = append(m.GPUs, schema.GPUSummary{Hostname: "n4", UtilPctAvg: new(50.0)})
	m.Warnings = append(m.Warnings, schema.Warning{Hostname: "n1", Kind: "steal"})
	var got []string
	for _, o := range picture.Outliers(m) {
		got = append(got, fmt.Sprint(o.Hostname, o.Reasons))
	}
	if diff := cmp.Diff([]string{
		"n3[2 OOM kills]", "n6[silent for the last 5m00s]", "n1[warned of steal CPU 12% (median 94%)]",
		"n2[memory 2 GiB (median 1 GiB)]", "n4[least busy GPU 50% (median 80%)]",
	}, got); diff != "" {
		t.Error(diff)
	}

	// Only the first warnings of the commonest kind are listed, so it may be that every node has some.
	m.Warnings, m.WarningsOmitted = append(slices.Repeat([]schema.Warning{{Hostname: "n0", Kind: "disk"}}, 3), m.Warnings[9]), 100
	got = nil
	for _, o := range picture.Outliers(m) {
		got = append(got, o.Hostname+" "+o.Reasons[0][:6])
	}
	if diff := cmp.Diff([]string{"n3 2 OOM ", "n6 silent", "n1 warned", "n2 memory", "n4 least "}, got); diff != "" {
		t.Error(diff)
	}
}
