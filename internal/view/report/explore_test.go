package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// twentyNodes runs for 20 minutes, and its GPUs stop at the 10th. Node n012 has its memory nearly full from the 12th to the 14th.
// Each sample is 3 ms late, as real ones are.
func twentyNodes() synth.Job {
	return synth.Job{
		Nodes: 20, CPUs: 2, GPUs: 1, Start: synth.DefaultStart().Add(3 * time.Millisecond), Duration: 20 * time.Minute, Interval: 20 * time.Second,
		Marks: []synth.Mark{{Name: "load"}, {At: 5 * time.Minute, Name: "solve"}, {At: 19 * time.Minute, Name: "write the results"}},
		Shape: func(rank int, at time.Duration, l *synth.Load) {
			if l.CPU, l.Memory = 0.6, 0.5; rank == 11 && at > 12*time.Minute && at <= 14*time.Minute {
				l.Memory = 0.95
			}
		},
		Sample: func(_ int, at time.Duration, s *schema.Sample) {
			if s.GPUs[0].UtilPct = new(91.0); at > 10*time.Minute {
				s.GPUs[0].UtilPct = new(0.0)
			}
		},
	}
}

func wantTicks(t *testing.T, tab *browser.Tab, first, last string) {
	t.Helper()
	ticks := browser.Eval[[]string](tab, `[...document.querySelectorAll(".axis text")].map(e => e.textContent)`)
	if ticks[0] != first || ticks[len(ticks)-1] != last {
		t.Errorf("the axis has %q, want from %s to %s", ticks, first, last)
	}
}

func isVisible(tab *browser.Tab, selector string) bool {
	return browser.Eval[bool](tab, fmt.Sprintf(`(b => b.height > 0 && b.top >= 0 && b.bottom <= innerHeight)(document.querySelector(%q).getBoundingClientRect())`, selector))
}

func TestASavedPageCanBeExplored(t *testing.T) {
	text, tab := render(t, twentyNodes(), report.Options{}), browser.Start(t)
	for _, check := range []struct {
		name string
		run  func(*testing.T, *browser.Tab)
	}{
		{"one crosshair", oneCrosshair}, {"by mouse", byMouse}, {"by keyboard", byKeyboard}, {"by links", byLinks}, {"by touch", byTouch},
	} {
		t.Run(check.name, func(t *testing.T) {
			open(t, tab, text)
			check.run(t, tab)
			if len(tab.Problems()) > 0 || len(tab.Requests()) != 1 {
				t.Errorf("problems %q, requests %q", tab.Problems(), tab.Requests())
			}
		})
	}
	tab.DisableScripts()
	open(t, tab, text)
	tab.Click("#nodes a[data-node=n007]")
	rig.Eventually(t, "a node to open with no script", func() bool { return isVisible(tab, plot("n007, CPU")) })
}

func oneCrosshair(t *testing.T, tab *browser.Tab) {
	tab.Hover(plot("n012, Memory"), 0.651)
	wantIn(t, tooltip(tab), "2 Mar 09:13:00–09:13:04", "working 7.6 GiB", "in solve\n", "⚠ memory on n012")
	wantIn(t, tab.Text("[data-node=n012] .charts"), "used 60%", "busy 0%\n")
	wantIn(t, tab.Text("#all-nodes"), "busy 0%\n")

	// The first columns after the GPUs stop have nothing of the time before.
	tab.Hover(plot("n012, GPU 0, H100"), 0.502)
	wantIn(t, tooltip(tab), "09:10:00–09:10:04", "busy 0%\n")
	tab.MoveTo(tab.At("#map-gpu .plot", 0.502, 6.5/20))
	wantIn(t, tooltip(tab), "09:10:00–09:10:08", "n007: 0%\n")
	wantIn(t, tab.Text("#map-cpu .legend"), "n007: 60%")

	tab.Hover("h1", 0.5)
	wantIn(t, tooltip(tab)+tab.Text("[data-node=n012] .charts"), "busy 46%, peak 91%")
}

func byMouse(t *testing.T, tab *browser.Tab) {
	gpu := plot("n012, GPU 0, H100")
	tab.Drag(tab.At(gpu, 0.445, 0.5), tab.At(gpu, 0.5, 0.5), tab.At(gpu, 0.745, 0.5))
	wantTicks(t, tab, "09:09", "09:14")
	if before, after := paintAt(tab, gpu, 0.17, 0.8), paintAt(tab, gpu, 0.2, 0.8); before != "busy" || after != "ground" {
		t.Errorf("around the GPU's stop there is %q and %q", before, after)
	}
	axis := boxOf(tab, ".axis")
	for _, warning := range []string{"#lane .flag rect", "[data-node=n012] .band"} {
		rig.Between(t, warning+" begins", (boxOf(tab, warning).Left-axis.Left)/(axis.Right-axis.Left), 0.51, 0.525)
	}
	tab.Click("[data-zoom=all]")
	wantTicks(t, tab, "09:05", "09:20")

	tab.Drag(tab.At("#map-cpu .plot", 0.5, 16.5/20))
	if !isVisible(tab, plot("n017, CPU")) {
		t.Error("a click on a row of a heat map did not open its node")
	}
}

func byKeyboard(t *testing.T, tab *browser.Tab) {
	tab.Focus("#map-gpu .charts")
	tab.Type(kb.Home + kb.PageDown + kb.ArrowRight + kb.ArrowDown + kb.ArrowDown)
	wantIn(t, tooltip(tab), "09:02:08–09:02:16", "n003: 91%")
	tab.Type(kb.PageDown+kb.PageDown, chromedp.ModifierShift)
	if got := tooltip(tab); got != "2 Mar 09:02:08–09:06:08" {
		t.Errorf("a selection's tooltip is %q", got)
	}
	tab.Type(kb.Enter)
	wantTicks(t, tab, "09:02:30", "09:06:00")
	tab.Type("0")
	wantTicks(t, tab, "09:05", "09:20")
	if tab.Type(kb.Enter); !isVisible(tab, plot("n003, CPU")) {
		t.Error("Enter did not open the row's node")
	}
}

func byLinks(t *testing.T, tab *browser.Tab) {
	wantIn(t, tab.Text("#findings"), "n012 warned of memory", "from 09:12:00")
	for _, link := range []string{"#findings a", "#warnings th a", "#lane .flag rect"} {
		tab.Click(link)
		if wantTicks(t, tab, "09:11:30", "09:14:30"); !isVisible(tab, plot("n012, Memory")) {
			t.Errorf("%s did not lead to the node", link)
		}
		tab.Click("[data-zoom=all]")
	}
	tab.Click("#lane-Phases .p1 rect")
	wantTicks(t, tab, "09:06", "09:18")
	tab.Click("#phases a")
	wantTicks(t, tab, "09:01", "09:05")
}

func byTouch(t *testing.T, tab *browser.Tab) {
	tab.Phone()
	wantIn(t, tab.Text("#chips"), "write the results")
	names := browser.Eval[[]box](tab, `[...document.querySelectorAll("#map-cpu .names text")].map(e => e.getBoundingClientRect()).map(b => ({Left: b.left, Right: b.right}))`)
	if len(names) != 20 || slices.ContainsFunc(names, func(b box) bool { return b.Left < 0 || b.Right <= b.Left }) {
		t.Errorf("the rows' names are at %v", names)
	}
	row := tab.At("#map-gpu .plot", 0.25, 4.5/20)
	tab.Touch(row)
	wantIn(t, tooltip(tab), "n005: 91%")
	tab.Touch(row)
	if !isVisible(tab, plot("n005, CPU")) {
		t.Error("a second tap did not open the row's node")
	}
	cpu := plot("n005, CPU")
	tab.Touch(tab.At(cpu, 0.44, 0.5), tab.At(cpu, 0.6, 0.5), tab.At(cpu, 0.74, 0.5))
	wantTicks(t, tab, "09:09", "09:14")
}

func TestAViewOfAShortTimeHasEachSample(t *testing.T) {
	const spikeAt = 3001 * time.Second
	for _, nodes := range []int{1, 70} {
		job := synth.Job{Nodes: nodes, CPUs: 1, Duration: 4000 * time.Second, Interval: time.Second, Late: map[int]time.Duration{}}
		for rank := 1; rank < nodes; rank++ {
			job.Late[rank] = 3998 * time.Second
		}
		job.Shape = func(_ int, at time.Duration, l *synth.Load) {
			if l.CPU = 0.1; at == spikeAt {
				l.CPU = 0.9
			} else if at == spikeAt+time.Minute { // outside the view, and inside what is read for it
				l.CPU = 1
			}
		}
		p := report.New(priced(t), report.Options{Site: &report.Site{Zone: time.UTC}})
		update(t, p, job.Make(t, t.TempDir()))
		start := float64(synth.DefaultStart().Unix())
		text := write(t, p, report.View{From: start + 2996, To: start + 3004, Nodes: []string{"n001"}})
		wantIn(t, text, "n001, CPU, of 1 booked, scale 100%: used 20%, peak 90%", ">09:49:56<", ">09:50:04<")
		wantIn(t, write(t, p, report.View{From: 5, To: 6}), "used 10%, peak 100%")
	}
}

func TestABookedGPUHasARowBeforeItIsRead(t *testing.T) {
	job := synth.Job{GPUs: 2, Sample: func(_ int, _ time.Duration, s *schema.Sample) {
		s.GPUs, s.GPUUtilization, s.GPUMemoryUsed = nil, nil, nil
	}}
	wantIn(t, render(t, job, report.Options{}), "n001, GPU 0, booked, scale 100%: busy not measured", "n001, GPU 1, booked")
}

func TestLargeNumbersAreGroupedAndFormulasComeLast(t *testing.T) {
	for text, want := range map[string]string{"999": "999", "1234567.891234 SU": "1,234,567.891234 SU", "≥12345 of 100000": "≥12,345 of 100,000", "0.00418": "0.00418"} {
		if got := report.Grouped(text); got != want {
			t.Errorf("%s is grouped as %s", text, got)
		}
	}
	text := words(render(t, synth.Job{JobID: "1234567", CPUs: 48, Nodes: 2, Duration: 24 * time.Hour, Interval: time.Hour, Walltime: 480 * time.Hour}, report.Options{}))
	wantIn(t, text, "Job 1234567", "Cost 4,608 SU", "= 4,608 SU")
	rig.Between(t, "where the advice is", strings.Index(text, "Advice"), 1, strings.Index(text, "= 4,608 SU"))
}
