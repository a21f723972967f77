package summary

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func warningsOf(j *testJob) (lines []string) {
	for _, w := range j.merge().Warnings {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(w.Kind, " ", w.Hostname, " ", w.Subject, " ", w.Start-epoch, "-", w.End-epoch, " ", w.Peak, " ", w.Unit)), " "))
	}
	return lines
}

func times(n int, values ...float64) []float64 { return slices.Repeat(values, n) }

func TestEachWarningAndItsNearMiss(t *testing.T) {
	working := func(s *schema.Sample, pct float64) {
		s.MemLimitBytes, s.MemWorkingBytes = new(uint64(1000)), new(uint64(10*pct))
	}
	cached := func(s *schema.Sample, pct float64) { working(s, 10); s.CgroupMemBytes = new(uint64(10 * pct)) }
	inherited := func(s *schema.Sample, pct float64) { cached(s, pct); s.ElapsedSec, s.MemWorkingBytes = nil, nil }
	steal := func(s *schema.Sample, pct float64) { s.NodeCPUStealPct = &pct }
	oom := func(s *schema.Sample, n float64) { s.OOMKills = new(uint64(n)) }
	swap := func(s *schema.Sample, n float64) { s.SwapBytes = uint64(n) * mib }
	stalled := func(s *schema.Sample, sec float64) { s.IOPressureSomeSec = &sec }
	fabric := func(s *schema.Sample, n float64) { s.IBErrorsTotal = new(uint64(n)) }
	throttled := func(reason string) func(*schema.Sample, float64) {
		return oneGPU(func(g *schema.GPU, clock float64) {
			if g.SMClockMHz = &clock; clock < 2000 {
				g.ThrottleReasons = []string{reason}
			}
		})
	}
	for name, test := range map[string]struct {
		set    func(*schema.Sample, float64)
		values []float64 // one for each 10 s
		want   []string
	}{
		"memory":                {working, []float64{50, 92, 97, 50}, []string{"memory a 10-30 97 pct"}},
		"memory at 90%":         {working, []float64{90, 90}, nil},
		"memory that flaps":     {working, times(50, 91, 89), []string{"memory a 0-990 91 pct"}},
		"memory that swings":    {working, times(50, 95, 20, 20), []string{"memory a 0-1480 95 pct"}},
		"memory that hovers":    {working, slices.Concat(times(1, 91), times(20, 88), times(1, 92)), []string{"memory a 0-220 92 pct"}},
		"memory twice":          {working, []float64{95, 20, 20, 20, 99}, []string{"memory a 0-10 95 pct", "memory a 40-50 99 pct"}},
		"page cache":            {cached, []float64{100, 100}, nil},
		"a total of logger-rs":  {inherited, []float64{50, 95}, []string{"memory a 10-20 95 pct"}},
		"steal":                 {steal, []float64{0, 35, 21}, []string{"steal a 10-30 35 pct"}},
		"steal at 20%":          {steal, []float64{20}, nil},
		"OOM kills":             {oom, []float64{0, 1, 3, 3}, []string{"oom a 10-30 3 count"}},
		"swap":                  {swap, []float64{0, 20, 0}, []string{"swap a 10-20 2.097152e+07 bytes"}},
		"the cgroup's swap":     {func(s *schema.Sample, n float64) { s.CgroupSwapBytes = new(uint64(n) * mib) }, []float64{20}, []string{"swap a 0-10 2.097152e+07 bytes"}},
		"a little swap":         {swap, []float64{1, 2}, nil},
		"pressure":              {stalled, []float64{0, 6, 14, 20}, []string{"pressure a io 10-40 80 pct"}},
		"a moment's pressure":   {stalled, []float64{0, 9, 18, 18, 18, 18, 18, 27}, nil},
		"fabric errors":         {fabric, []float64{0, 5, 5}, []string{"fabric a 10-20 5 count"}},
		"a hot GPU":             {throttled("thermal"), []float64{2000, 1900, 1900}, []string{"gpu a GPU-1 10-30 20 sec"}},
		"a GPU at its cap":      {throttled("power_cap"), []float64{2000, 1800}, nil},
		"a GPU slowed by a cap": {throttled("power_cap"), []float64{2000, 1200}, []string{"gpu a GPU-1 10-20 10 sec"}},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob("a")
			j.start("a", 0).each(10, test.set, test.values...).end(0)
			same(t, warningsOf(j), test.want)
			if name == "a total of logger-rs" && !strings.Contains(j.merge().Warnings[0].Message, "page cache") {
				t.Error("the warning does not say that it includes page cache")
			}
		})
	}
}

func TestWarningsFromEvents(t *testing.T) {
	j := newJob("a")
	l := j.start("a", 0)
	for i, used := range []float64{80, 93, 96, 90} {
		l.busy(30, 100).write(schema.Disk{Event: schema.EventDisk, T: l.now(), Filesystems: []schema.Filesystem{{Path: "/jobfs", UsedPct: used}}})
		l.write(schema.Fabric{Event: schema.EventFabric, T: l.now(), Ports: []schema.FabricPort{
			{Name: "cabled", State: []string{"ACTIVE", "ACTIVE", "DOWN", "DOWN"}[i]}, {Name: "spare", State: "DOWN"},
		}})
		health(l, schema.GPUHealth{ECCUncorrected: new(uint64(min(i, 1) * 2)), Lost: i == 3})
	}
	l.write(schema.XID{Event: schema.EventXID, T: l.now(), UUID: "GPU-1", XID: 79}).end(0)
	same(t, warningsOf(j), []string{
		"disk a /jobfs 30-90 96 pct", "gpu a GPU-1 30-60 2 count", "fabric a cabled 60-120 1 count",
		"gpu a GPU-1 90-120 1 count", "gpu a GPU-1 120-120 1 count",
	})
}

func TestSilence(t *testing.T) {
	j := newJob("dies", "lags", "ends", "paused")
	j.start("dies", 0).busy(10, 100)
	j.start("lags", 0).busy(10, times(19, 100)...)
	j.start("ends", 0).busy(10, 100).end(0)
	j.start("paused", 0).busy(10, 100).busy(190, 0).end(0)
	same(t, warningsOf(j), []string{"silent dies 10-200 190 sec", "silent paused 10-200 190 sec"})
}

func TestARareWarningOutlastsAFlood(t *testing.T) {
	hosts := make([]string, 100)
	for i := range hosts {
		hosts[i] = fmt.Sprint("n", i)
	}
	j := newJob(hosts...)
	for _, host := range hosts {
		l := j.start(host, 0).each(30, func(s *schema.Sample, pct float64) { s.NodeCPUStealPct = &pct }, times(30, 50, 0, 0)...)
		if host == "n99" {
			l.each(1, func(s *schema.Sample, _ float64) { s.OOMKills = new(uint64(1)) }, 0)
		}
	}
	m := j.merge()
	expect(t, "warnings", len(m.Warnings), mostWarnings, "omitted", m.WarningsOmitted, 100*mostEpisodes+1-mostWarnings, "the last", m.Warnings[len(m.Warnings)-1].Kind, "oom")
}

func TestFlappingIsOneWarningAtALongInterval(t *testing.T) {
	j := newJob("a")
	j.start("a", 0).each(60, func(s *schema.Sample, pct float64) { s.NodeCPUStealPct = &pct }, append(times(25, 30, 5), 5, 40)...).end(0)
	same(t, warningsOf(j), []string{"steal a 0-2940 30 pct", "steal a 3060-3120 40 pct"})
}
