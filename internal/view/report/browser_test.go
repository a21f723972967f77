package report_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// twoNodes runs for 20 minutes without noise. The second node's memory is nearly full from the 10th to the 15th.
func twoNodes() synth.Job {
	return synth.Job{
		Queue: "gpuvolta", Nodes: 2, CPUs: 8, GPUs: 8, Duration: 20 * time.Minute, Interval: 10 * time.Second,
		Walltime: 10 * time.Hour, WholeNode: true, App: true, Marks: []synth.Mark{{Name: "load"}, {At: 5 * time.Minute, Name: "solve"}},
		Shape: func(rank int, at time.Duration, l *synth.Load) {
			l.CPU, l.System, l.IOWait, l.Steal, l.Memory, l.Read = 0.6, 1.0/3, 0.2, 0.1, 0.5, 3<<20
			l.GPUBusy, l.GPUWork, l.GPUMem = 0.9, 0.3, 0.5
			if rank == 1 && at > 10*time.Minute && at <= 15*time.Minute {
				l.Memory = 0.95
			}
		},
	}
}

func TestThePageInABrowserWithoutScripts(t *testing.T) {
	text, tab := render(t, twoNodes(), report.Options{}), browser.Start(t)
	tab.DisableScripts()
	open(t, tab, text)
	for _, check := range []struct {
		name string
		run  func(*testing.T, *browser.Tab)
	}{
		{"it is one file", isOneFile}, {"the verdict comes first", verdictComesFirst}, {"every row has a name", everyRowHasAName},
		{"all share one axis", allShareOneAxis}, {"areas are stacked", areasAreStacked}, {"a warning is a band", aWarningIsABand},
		{"both themes", bothThemes}, {"any width", anyWidth},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, tab) })
	}
}

func isOneFile(t *testing.T, tab *browser.Tab) {
	if requests := tab.Requests(); len(requests) != 1 {
		t.Errorf("requests: %q", requests)
	}
	if n := tab.Count("script[src], link, img, image, iframe, object, a:not([href^='#'])"); n > 0 {
		t.Errorf("%d elements run or fetch something", n)
	}
	wantIn(t, browser.Eval[string](tab, `document.querySelector("meta[http-equiv]").content`), "default-src 'none'")
}

func verdictComesFirst(t *testing.T, tab *browser.Tab) {
	wantIn(t, strings.Join(strings.Fields(tab.Text("#verdict")), " "), "CPU efficiency 60% of 16 CPUs", "Peak memory 30.4 GiB of 32 GiB",
		"90% busy", "30% work", "20m00s of 10h00m", " SU", "rates: nci-gadi", "1 warning: memory", "Advice", "#SBATCH --time=")
	var above box
	for _, part := range []string{"header", "#verdict", ".lane", plot("n001, CPU"), plot("n002, CPU"), "#peaks", "#warnings"} {
		at := boxOf(tab, part)
		if at.Top < above.Bottom || at.Bottom <= at.Top {
			t.Errorf("%s is at %v, and what should be above it at %v", part, at, above)
		}
		above = at
	}
}

func everyRowHasAName(t *testing.T, tab *browser.Tab) {
	names := tab.Names("image")
	if drawn := tab.Count("svg[viewBox].plot, .map .plot"); slices.Contains(names, "") || len(names) != drawn {
		t.Errorf("%d charts have these names: %q", drawn, names)
	}
	all := strings.Join(names, "\n")
	wantIn(t, all, "n001, vllm:generation_tokens_total, model_name=demo-8b, scale")
	for _, host := range []string{"n001", "n002"} {
		wantIn(t, all,
			host+", CPU, of 8 booked, scale 100%: used 60%; user 40%; system 20%; node iowait 20%; node steal 10%",
			host+", Memory, limit 32 GiB, scale 32 GiB: working peak", host+", Disk, space used, scale 100%: /scratch/job peak 41%",
			host+", I/O, at storage, scale ", host+", Network, whole node, scale ", host+", Fabric, whole node, scale ",
			"Heat map: Each core of "+host+", 8 rows")
		for i := range 8 {
			gpu := fmt.Sprintf("%s, GPU %d, ", host, i)
			wantIn(t, all, gpu+"H100 80GB HBM3, scale 100%: busy 90%", gpu+"scale 80 GiB: memory peak 40 GiB", gpu+"scale 700 W: power 3")
		}
	}
	wantIn(t, strings.Join(tab.Names("table"), " "), "Peaks", "Warnings", "Phases", "Application")
	wantIn(t, tab.Text(".strip:has("+plot("n001, I/O,")+") .scale"), "↑ ", "↓ ", "MiB/s")
	wantIn(t, tab.Text(".strip:has("+plot("n001, Network")+") .scale"), "↑ ", "↓ ", "KiB/s")
}

func allShareOneAxis(t *testing.T, tab *browser.Tab) {
	edges := browser.Eval[[]string](tab, `[...new Set([...document.querySelectorAll(".plot, .overlay")]
		.map(e => e.getBoundingClientRect()).map(b => Math.round(b.left) + " to " + Math.round(b.right)))]`)
	if len(edges) != 1 {
		t.Errorf("plots run from %q", edges)
	}
	axis := boxOf(tab, ".axis")
	rig.Between(t, "where solve begins", (boxOf(tab, ".phases .p1 rect").Left-axis.Left)/(axis.Right-axis.Left), 0.245, 0.255)
	if at := browser.Eval[string](tab, `[...document.querySelectorAll(".axis svg")].find(e => e.textContent == "09:15").getAttribute("x")`); at != "75%" {
		t.Errorf("09:15 is at %s", at)
	}
}

func areasAreStacked(t *testing.T, tab *browser.Tab) {
	for label, paints := range map[string]map[float64]string{
		"n001, CPU":                {0.37: "user", 0.43: "system", 0.57: "system", 0.63: "iowait", 0.77: "iowait", 0.83: "ground"},
		"n001, Memory":             {0.45: "memory", 0.55: "cache", 0.65: "ground"},
		"n002, GPU 7, H100":        {0.2: "work", 0.4: "busy", 0.8: "busy"},
		"n002, GPU 7, scale 80":    {0.4: "memory", 0.6: "ground"},
		"n002, GPU 7, scale 700 W": {0.4: "power", 0.6: "ground"},
	} {
		for up, want := range paints {
			if got := paintAt(tab, plot(label), 0.301, up); got != want {
				t.Errorf("%s at %g of its height is %q, want %q", label, up, got, want)
			}
		}
	}
	cpu, steal := boxOf(tab, plot("n001, CPU")), boxOf(tab, plot("n001, CPU")+" .steal.line")
	rig.Between(t, "the steal line's height", (cpu.Bottom-(steal.Top+steal.Bottom)/2)/(cpu.Bottom-cpu.Top), 0.09, 0.12)
}

func aWarningIsABand(t *testing.T, tab *browser.Tab) {
	node := func(host string) string { return "details:has(" + plot(host+", CPU") + ")" }
	axis := boxOf(tab, ".axis")
	for band, across := range map[string]string{".lane .flag rect": "#lane-Warnings .plot", node("n002") + " .band": node("n002") + " .charts"} {
		got, rows := boxOf(tab, band), boxOf(tab, across)
		rig.Between(t, band+" begins", (got.Left-axis.Left)/(axis.Right-axis.Left), 0.495, 0.505)
		rig.Between(t, band+" ends", (got.Right-axis.Left)/(axis.Right-axis.Left), 0.745, 0.755)
		if math.Abs(got.Top-rows.Top) > 2 || math.Abs(got.Bottom-rows.Bottom) > 2 {
			t.Errorf("%s is at %v, and its rows at %v", band, got, rows)
		}
	}
	if tab.Count(node("n001")+" .band") > 0 {
		t.Error("the other node has a band too")
	}
	wantIn(t, tab.Text("#warnings tbody"), "memory\tn002\t09:10:00\t5m00s\t")
}

func TestValuesOnHover(t *testing.T) {
	tab := browser.Start(t)
	open(t, tab, render(t, twoNodes(), report.Options{}))
	defer anyWidth(t, tab)
	if text := tooltip(tab); text != "" {
		t.Errorf("with no mouse there is a tooltip: %q", text)
	}
	for _, test := range []struct {
		over   string
		across float64
		want   []string
	}{
		{plot("n001, CPU"), 0.254, []string{"09:05:04–09:05:08", "user 40%", "system 20%", "node iowait 20%", "node steal 10%"}},
		{plot("n002, Memory"), 0.6, []string{"working 30.4 GiB", "⚠ memory"}},
		{plot("n002, Memory"), 0.9, []string{"working 16 GiB"}},
		{plot("n001, I/O,"), 0.5, []string{"I/O\nread 3 MiB/s"}},
		{plot("n002, GPU 3, scale 700"), 0.99, []string{"power "}},
		{plot("Heat map: Each core of n001"), 0.5, []string{"CPU ", "%"}},
		{".phases", 0.6, []string{"solve: 15m00s, CPU 60%", "⚠ memory on n002"}},
	} {
		tab.Hover(test.over, test.across)
		wantIn(t, tooltip(tab), test.want...)
	}
}

// bothThemes holds all text to the contrast of WCAG's level AA.
func bothThemes(t *testing.T, tab *browser.Tab) {
	for theme, want := range map[string][2]float64{"light": {0.8, 1}, "dark": {0, 0.05}} {
		tab.Theme(theme)
		got := browser.Eval[[2]float64](tab, `(() => {
			const light = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => c / 255)
				.map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4).reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0)
			const behind = e => (c => c == "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : light(c))(getComputedStyle(e).backgroundColor)
			const contrasts = [...document.body.querySelectorAll("*")].filter(e => [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
				.map(e => [light(getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"]), behind(e)])
				.map(pair => (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05))
			return [behind(document.body), Math.min(...contrasts)]
		})()`)
		rig.Between(t, theme+": the page's luminance", got[0], want[0], want[1])
		rig.Between(t, theme+": the least contrast", got[1], 4.5, 21)
	}
}

func anyWidth(t *testing.T, tab *browser.Tab) {
	for _, width := range []int64{360, 780, 1920} {
		tab.Resize(width, 900)
		for _, across := range []float64{0.45, 0.99} {
			tab.Hover(plot("n001, I/O,"), across)
			if over := browser.Eval[int](tab, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
				t.Errorf("at %d pixels the page is %d too wide", width, over)
			}
		}
		allShareOneAxis(t, tab)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `"'></title></svg><img src=x class=evil><script>window.ran=1</script>`
	hostile := func(what string) string { return what + "\u202e\x1b" + markup }
	job := synth.Job{
		JobID: hostile("id"), JobName: hostile("job"), UserID: hostile("user"), Project: hostile("project"), Queue: hostile("queue"),
		Nodes: 6, GPUs: 1, Interval: 10 * time.Second, WholeNode: true, App: true, Missing: []int{5}, Marks: []synth.Mark{{Name: hostile("phase")}},
		Hostname: func(rank int) string { return hostile(fmt.Sprint("host", rank)) },
		Shape: func(rank int, _ time.Duration, l *synth.Load) {
			if l.Program = hostile("program"); rank == 2 {
				l.DiskUsed, l.Memory = 0.99, 0.99
			}
		},
		Sample: func(_ int, _ time.Duration, s *schema.Sample) { s.GPUs[0].Name = hostile("model") },
		Event: func(_ int, _ time.Duration, record any) {
			switch r := record.(type) {
			case *schema.Disk:
				r.Filesystems[0].Path = hostile("/path")
			case *schema.Scrape:
				r.Series[1].Name, r.Series[1].Labels = hostile("metric"), map[string]string{"label": hostile("value")}
			case *schema.SourceChange:
				r.Reason = hostile("reason")
			}
		},
	}
	text, tab := render(t, job, report.Options{}), browser.Start(t)
	wantNotIn(t, withoutScript(text), "<img", "<script", "\u202e", "\x1b", "ZgotmplZ")
	open(t, tab, text)
	if tab.Count(".evil") > 0 || browser.Eval[bool](tab, "'ran' in window") || len(tab.Requests()) != 1 {
		t.Errorf("a name became markup; requests: %q", tab.Requests())
	}
	shown := browser.Eval[string](tab, `document.body.textContent`)
	for what := range strings.FieldsSeq("id job user project queue phase host2 host5 program model /path metric value reason") {
		wantIn(t, shown, what+`\u202e\x1b`+markup)
	}
	wantIn(t, browser.Eval[string](tab, `document.title`), `job\u202e\x1b`+markup)

	long := strings.Repeat("<&", 20_000)
	open(t, tab, render(t, synth.Job{JobName: long, Duration: 3 * time.Second, Marks: []synth.Mark{{Name: long}}}, report.Options{}))
	rig.Between(t, "the length of a long name", len(tab.Text("h1")), 100, 200)
}

func TestOnlyThePagesOwnScriptsRun(t *testing.T) {
	site := report.Site{Zone: time.UTC, Scripts: []string{`if (1 < 2) document.querySelector("h1").textContent = "swapped"`}, Home: "/?a=1&b"}
	text, tab := render(t, synth.Job{}, report.Options{Site: &site}), browser.Start(t)
	open(t, tab, text)
	if got := tab.Text("main h1"); got != "swapped" || tab.Count("main") != 1 || tab.Count(`body > nav a[href="/?a=1&b"]`) != 1 {
		t.Errorf("the heading is %q in:\n%.300s", got, words(text))
	}
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"job.html": strings.Replace(text, "<main>", "<main><script>window.ran=1</script>", 1)})
	if tab.Open("file://" + dir + "/job.html"); browser.Eval[bool](tab, "'ran' in window") {
		t.Error("the policy let another script run")
	}
}
