package report_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

var denser = flag.Int("denser", 1, "give the job of 500 nodes so many times the samples") //nolint:gochecknoglobals // Flags are declared before the tests run.

// noisy draws every value of a job at random, which is the worst case for the size of its page.
// Its nodes have four file systems, an application with 40 series, and marks of their own.
func noisy(job synth.Job) synth.Job {
	const word = "cluster-gpu-h100"
	job.Start, job.GPUs, job.App = synth.DefaultStart().Truncate(24*time.Hour), 8, true
	job.Hostname = func(rank int) string { return fmt.Sprintf("%s-%04d", word, rank) }
	job.Shape = func(rank int, at time.Duration, l *synth.Load) {
		random := rand.New(rand.NewPCG(uint64(rank), uint64(at)))
		for _, share := range []*float64{&l.CPU, &l.System, &l.Memory, &l.IOWait, &l.Steal, &l.DiskUsed, &l.GPUBusy, &l.GPUWork, &l.GPUMem} {
			*share = random.Float64()
		}
		for _, rate := range []*float64{&l.Read, &l.Write, &l.Net, &l.Fabric} {
			*rate = 1e9 * random.Float64()
		}
		if l.Cores = 1 + random.IntN(job.CPUs); rank%50 == 7 {
			l.GPUBusy /= 2
		}
	}
	job.Extra = func(rank int, at time.Duration) (records []any) {
		if !job.WholeNode {
			return nil
		}
		random, t := rand.New(rand.NewPCG(uint64(at), uint64(rank))), float64(job.Start.Add(at).Unix())
		disk, app := &schema.Disk{Event: schema.EventDisk, T: t}, &schema.Scrape{Event: schema.EventApp, T: t}
		for i := range 4 {
			disk.Filesystems = append(disk.Filesystems, schema.Filesystem{Path: fmt.Sprint("/", word, i), TotalBytes: 1 << 40, UsedPct: 100 * random.Float64()})
		}
		for i := range 40 {
			id := schema.SeriesIdentity{Name: fmt.Sprint(word, "_requests_", i), Type: schema.MetricGauge, Labels: map[string]string{"model_name": word}}
			app.Series = append(app.Series, schema.ScrapedSeries{SeriesIdentity: id, Value: new(1000 * random.Float64())})
		}
		records = []any{disk, app}
		for i := range 3 {
			records = append(records, &schema.Mark{Event: schema.EventMark, T: t + float64(i)*job.Interval.Seconds()/3, Name: fmt.Sprint("step ", i, " at ", at)})
		}
		return records
	}
	return job
}

// To save time, only the nodes that stand out have many CPUs, samples and events. The rest show only in the heat maps.
func TestFiveHundredNodesOverTwoDaysFitIn2MB(t *testing.T) {
	const days = 48 * time.Hour
	dir := t.TempDir()
	most := noisy(synth.Job{Nodes: 500, CPUs: 1, Duration: days, Interval: time.Hour / time.Duration(*denser)})
	few := noisy(synth.Job{Nodes: 500, CPUs: 128, Duration: days, Interval: 24 * time.Minute / time.Duration(*denser), WholeNode: true})
	for rank := range 500 {
		if rank%50 == 7 {
			most.Missing = append(most.Missing, rank)
		} else {
			few.Missing = append(few.Missing, rank)
		}
	}
	few.Make(t, dir)
	text, tab := update(t, report.New(priced(t), report.Options{}), most.Make(t, dir)), browser.Start(t)
	open(t, tab, text)
	opened := openNodes(tab)
	t.Logf("%d bytes, %d nodes open, %d warnings listed", len(text), len(opened), tab.Count("#warnings tbody tr"))
	rig.Between(t, "the page's size", len(text), 500_000, 1_999_999)
	rig.Between(t, "warnings listed", tab.Count("#warnings tbody tr"), 250, 1000)
	rig.Between(t, "phases in the lane", tab.Count("#lane-Phases rect"), 256, 258)
	for _, id := range []string{"#map-cpu", "#map-gpu", "#map-memory"} {
		rig.Between(t, "rows of "+id, tab.Count(id+" .rows i"), 500, 500)
	}
	rig.Between(t, "open nodes", len(opened), 6, 8)
	for _, host := range opened[:min(len(opened), 6)] {
		if !strings.HasSuffix(host, "07") && !strings.HasSuffix(host, "57") || tab.Count(plot(host+", GPU 7,")) != 3 {
			t.Errorf("%s is open, with %d strips for its last GPU", host, tab.Count(plot(host+", GPU 7,")))
		}
	}
	wantIn(t, tab.Text("#timeline"), "more outliers")
}
