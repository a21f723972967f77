package summary

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func oneGPU(set func(*schema.GPU, float64)) func(*schema.Sample, float64) {
	return func(s *schema.Sample, value float64) {
		s.GPUs = []schema.GPU{{UUID: "GPU-1", Index: 3, Name: "H100"}}
		set(&s.GPUs[0], value)
	}
}

func health(l *testLog, h schema.GPUHealth) *testLog {
	h.UUID = "GPU-1"
	return l.write(schema.GPUHealthReport{Event: schema.EventGPUHealth, T: l.now(), GPUs: []schema.GPUHealth{h}})
}

func TestAGPUIsAveragedOverItsReadingsAndSummedOverSegments(t *testing.T) {
	busy := oneGPU(func(g *schema.GPU, n float64) { g.UtilPct, g.EnergyJoules = &n, &n })
	j := newJob("a")
	l := j.start("a", 0).each(1, busy, 20).each(3, busy, 100).busy(50, 100)
	health(l, schema.GPUHealth{ECCUncorrected: new(uint64(1)), RetiredPages: new(uint64(7))}).end(0)
	l = j.start("a", 100).each(4, busy, 10)
	health(health(l, schema.GPUHealth{ECCUncorrected: new(uint64(2))}), schema.GPUHealth{Lost: true})
	l.write(schema.XID{Event: schema.EventXID, T: l.now(), UUID: "GPU-1", XID: 79}).end(0)
	g := j.merge().GPUs[0]
	expect(t, "host", g.Hostname, "a", "index", g.Index, 3, "time", g.MeasuredSec, 8, "mean", g.UtilPctAvg, 45, "peak", g.UtilPctPeak, 100,
		"energy", g.EnergyJoules, 110, "work", g.SMActivePctAvg, nil, "throttled", g.ThrottledSec, nil,
		"ECC", g.Health.ECCUncorrected, 3, "pages", g.Health.RetiredPages, 7, "lost", g.Health.Lost, true, "XIDs", g.XIDs, "[79]")
}

func TestInheritedGPUArraysBecomeGPUs(t *testing.T) {
	j := newJob("a")
	j.start("a", 0, func(s *schema.Start) { s.Hostname = "" }).each(1, func(s *schema.Sample, n float64) {
		s.ElapsedSec, s.GPUUtilization, s.GPUPower = nil, []float64{n, 0}, []float64{200, 0}
		s.GPUInventory = schema.GPUInventory{GPUIndices: []int{2, 5}, GPUPowerAvailable: []bool{true, false}, GPUIsNodeScoped: true}
	}, 50, 100)
	m := j.merge()
	expect(t, "GPUs", len(m.GPUs), 2, "host", m.GPUs[0].Hostname, "a", "mean", m.GPUs[0].UtilPctAvg, 75, "index", m.GPUs[1].Index, 5, "power", m.GPUs[0].PowerWattsAvg, 200,
		"placeholder", m.GPUs[1].PowerWattsAvg, nil, "scope", m.Sources[0].Scope, "node")
}

func TestTheNodesMeansAndPeaks(t *testing.T) {
	j := newJob("a", "b")
	for _, host := range []string{"a", "b"} {
		for _, at := range []float64{0, 100} {
			l := j.start(host, at, func(s *schema.Start) { s.BookedCPUs = new(2) })
			l.write(schema.SourceChange{Event: schema.EventSource, Name: "energy", Status: map[string]string{"a": "ok", "b": "unavailable"}[host]})
			l.each(1, func(s *schema.Sample, n float64) {
				s.NodeCPUIOWaitPct, s.CPUTempC, s.NThreads, s.IBRecvBytesTotal, s.CPUEnergyJoules = &n, &n, uint64(n), new(uint64(n)), &n
			}, 10, 30)
			for _, used := range []float64{50 + at/10, 40} {
				l.write(schema.Disk{Event: schema.EventDisk, T: l.now(), Filesystems: []schema.Filesystem{{Path: "/tmp", UsedPct: used}}})
			}
			l.write(schema.Fabric{Event: schema.EventFabric, T: l.now(), Ports: []schema.FabricPort{{Name: "p", Errors: map[string]uint64{"symbol_error": 2}}}}).end(0)
		}
	}
	m := j.merge()
	n := m.PerNode[0]
	expect(t, "iowait", n.NodeCPUIOWaitPctAvg, 20, "steal", n.NodeCPUStealPctAvg, nil, "heat", n.CPUTempCPeak, 30, "threads", n.ThreadsPerCPUPeak, 15,
		"fullest", n.Filesystems[0].UsedPct, 60, "errors", n.FabricPorts[0].Errors["symbol_error"], 4,
		"fabric", m.IBRecvBytesTotal, 120, "energy", m.CPUEnergyJoules, 120, "Lustre", m.LustreReadBytesTotal, nil,
		"sources", fmt.Sprint(m.Sources[0].Status, m.Sources[0].Nodes, m.Sources[1].Status, m.Sources[1].Nodes), "ok1unavailable1")
}

func TestBusyCPUsAreCountedOnlyIfTheyAreTheJobs(t *testing.T) {
	for neighbour, want := range map[float64]any{0: 1, 100: nil} {
		j := newJob("a")
		j.start("a", 0).each(1, func(s *schema.Sample, cpu float64) { // one process, which moves
			s.SystemPerCPUPct = []float64{0, 0, 0, neighbour, 100}
			s.SystemPerCPUPct[int(cpu)] = 100
		}, 0, 1, 2)
		expect(t, "busy CPUs", j.merge().PerNode[0].CPUsBusyAvg, want)
	}
}

func TestTheTopProgramsHaveTheLargestToo(t *testing.T) {
	all := programs{{Name: "cache", RSSPeakBytes: 1 << 30}}
	for i := range 1000 {
		all.add([]schema.Program{{Name: fmt.Sprint("step", i), CPUSec: 1}, {Name: "main", CPUSec: 2}})
	}
	top := all.top(topPrograms)
	if top[0] != (schema.Program{Name: "main", CPUSec: 2000}) || !slices.Contains(top, all[slices.IndexFunc(all, func(p schema.Program) bool { return p.Name == "cache" })]) || len(all) > 4*keptPrograms {
		t.Errorf("of %d kept, the top are %v", len(all), top)
	}
}

func TestReadingInStagesEqualsReadingOnce(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0).busy(1, 400, 100).mark("x", 0).busy(1, 300, 0).end(0)
	j.start("b", 0).busy(1, 0, 400).mark("x", 0).busy(1, 300, 0).end(0)
	want := j.merge()
	reader := NewReader(j.files, Options{Follow: true})
	whole := [][]byte{j.files[j.Files[0].Log].Data, j.files[j.Files[1].Log].Data}
	var got schema.Merged
	for size := 0; size < 2*len(whole[0])+1000; size += 97 {
		j.files[j.Files[0].Log].Data = whole[0][:min(size, len(whole[0]))]
		j.files[j.Files[1].Log].Data = whole[1][:min(size/2, len(whole[1]))]
		got, _ = reader.Read(j.Manifest)
	}
	same(t, got, want)

	reader = NewReader(j.files, Options{})
	reader.Read(j.Manifest)
	got, _ = reader.Read(j.Manifest)
	same(t, got, want)
}

func TestTheCPUsInUseLeaveOutABriefPeak(t *testing.T) {
	for peakSec, want := range map[float64]int{4: 2, 6: 4} {
		j := newJob("a")
		j.start("a", 0).busy(peakSec, 400).busy(50, 100).busy(50-peakSec, 210).end(0)
		same(t, *j.merge().PerNode[0].CPUsInUseP95, want)
	}
}
