package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func openNodes(tab *browser.Tab) []string {
	return browser.Eval[[]string](tab, `[...document.querySelectorAll("details[id^=node-][open]:not(.brief) h3")].map(e => e.textContent)`)
}

func TestManyNodesAreAHeatMapWithTheOutliersOpened(t *testing.T) {
	job := synth.Job{
		Nodes: 100, CPUs: 2, GPUs: 1, Duration: 10 * time.Minute, Interval: 20 * time.Second, Missing: []int{70},
		Killed: map[int]time.Duration{40: 5 * time.Minute},
		Shape: func(rank int, _ time.Duration, l *synth.Load) {
			if l.CPU = 0.8; rank == 10 {
				l.CPU = 0.2
			}
		},
	}
	tab := browser.Start(t)
	open(t, tab, render(t, job, report.Options{}, "n090"))
	if got := openNodes(tab); !slices.Equal(got, []string{"n090", "n041", "n011"}) {
		t.Errorf("open nodes: %q", got)
	}
	wantIn(t, tab.Text("#timeline"), "n011 CPU 20%", "like most nodes", "95 more nodes", "n071 (no data)")
	wantIn(t, strings.Join(tab.Names("image"), "\n"), "Heat map: CPU on each node, 100 rows. Lowest n011, 20%", "n011, GPU 0,", "Each core of n090")
	for rank, want := range map[int][2]string{0: {"s8", "s8"}, 10: {"s2", "s2"}, 40: {"s8", ""}, 70: {"", ""}, 99: {"s8", "s8"}} {
		up := 1 - (float64(rank)+0.5)/100
		if got := [2]string{paintAt(tab, "#map-cpu .plot", 0.251, up), paintAt(tab, "#map-cpu .plot", 0.751, up)}; got != want {
			t.Errorf("row %d is %q, want %q", rank, got, want)
		}
	}
	tab.MoveTo(tab.At("#map-cpu .plot", 0.5, 0.105))
	wantIn(t, tooltip(tab), "n011: 20%")
	tab.Click("#map-cpu a text")
	rig.Eventually(t, "the link to lead to its node", func() bool { return tab.Text(":focus h3") == "n011" })
}

func TestAHeatMapOfThousandsKeepsTheOddOneOut(t *testing.T) {
	job := synth.Job{Nodes: 1100, CPUs: 1, Duration: 2 * time.Second, Shape: func(rank int, _ time.Duration, l *synth.Load) {
		if l.CPU = 0.5; rank == 702 {
			l.CPU = 0.45 // too little for an outlier
		}
	}}
	wantIn(t, render(t, job, report.Options{}), "512 rows. Lowest n703, 45%", "a row for about 2 nodes")
}

func TestDownsamplingKeepsOneSample(t *testing.T) {
	const length, spikeAt = 4000 * time.Second, 1501 * time.Second
	job := synth.Job{CPUs: 1, GPUs: 1, Duration: length, Interval: time.Second, Shape: func(_ int, at time.Duration, l *synth.Load) {
		if *l = (synth.Load{CPU: 0.1, Memory: 0.1, Read: 1 << 20, GPUBusy: 0.1, GPUMem: 0.1}); at == spikeAt {
			*l = synth.Load{CPU: 1, Memory: 0.85, Read: 1 << 30, GPUBusy: 2, GPUWork: 2, GPUMem: 1}
		}
	}}
	tab := browser.Start(t)
	open(t, tab, render(t, job, report.Options{}))
	const spike = 1500.5 / 4000
	for _, test := range []struct {
		label, want string
		up          float64
	}{
		{"n001, CPU", "user peak", 0.99}, {"n001, Memory", "memory peak", 0.8}, {"n001, I/O,", "io peak", 0.98},
		{"n001, GPU 0, H100", "work peak", 0.98}, {"n001, GPU 0, scale 80", "memory peak", 0.98}, {"n001, GPU 0, scale 700", "power peak", 0.98},
	} {
		if at, beside := paintAt(tab, plot(test.label), spike, test.up), paintAt(tab, plot(test.label), 0.39, test.up); at != test.want || beside != "ground" {
			t.Errorf("%s has %q at the spike and %q beside it", test.label, at, beside)
		}
	}
	if at, beside := paintAt(tab, plot("Heat map"), 1504.0/4000, 0.5), paintAt(tab, plot("Heat map"), 0.39, 0.5); at != "s10" || beside != "s1" {
		t.Errorf("the heat map has %q at the spike and %q beside it", at, beside)
	}
	tab.Hover(plot("n001, CPU"), spike)
	wantIn(t, tooltip(tab), "peak 100%")
}

func TestAGapIsNotZero(t *testing.T) {
	job := synth.Job{
		Nodes: 2, Duration: 10 * time.Minute, Interval: 10 * time.Second, Late: map[int]time.Duration{1: 5 * time.Minute},
		Shape: func(_ int, at time.Duration, l *synth.Load) {
			if l.CPU = 0.5; at > 8*time.Minute {
				l.CPU = 0
			}
		},
	}
	tab := browser.Start(t)
	open(t, tab, render(t, job, report.Options{}))
	late := plot("n002, CPU")
	if gap, idle := paintAt(tab, late, 0.251, 0.005), paintAt(tab, late, 0.901, 0.005); gap != "" || idle != "ground" {
		t.Errorf("a gap is %q and an idle stretch %q", gap, idle)
	}
	if got := paintAt(tab, plot("All nodes, CPU"), 0.251, 0.4); got != "user" {
		t.Errorf("the late node is a dip in the job: %q", got)
	}
	tab.Hover(late, 0.25)
	wantIn(t, tooltip(tab), "not measured")
}
