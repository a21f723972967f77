package commands

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// project writes a job a day, from 100 on 2 March 2026. Job 104 wastes most, 105 was killed and never merged,
// and 106 to 108 are an array. They are then copied, the newest first, so the files' times are in the wrong order.
func (b *bench) project() {
	for i := range 12 {
		load := synth.Busy()
		load.CPU, load.Memory = 0.9-0.01*float64(i), 0.2
		job := synth.Job{
			JobID: strconv.Itoa(100 + i), UserID: []string{"ada", "bob", "<i>"}[i%3], JobName: fmt.Sprint([]string{"sim_", "fit_"}[i%2], i), Project: fmt.Sprint("p", i%2),
			Start: synth.DefaultStart().AddDate(0, 0, i), Duration: time.Duration(10+i) * 10 * time.Minute, Interval: 10 * time.Minute, Load: load, Summaries: true,
		}
		switch i {
		case 1:
			job.ExitStatus = 3
		case 4:
			job.CPUs, load.CPU = 48, 0.1
		case 5:
			job.Running, job.Summaries = true, false
		case 6, 7, 8:
			job.UserID, job.JobName, job.ArrayJobID, job.ArrayIndex, job.Start = "ada", "sweep", "106", new(i-6), synth.DefaultStart().AddDate(0, 0, 6)
		}
		job.Make(b.T, b.dir+"/made")
	}
	b.run("mkdir out && ls -r made/* | xargs cp -t out").wantStatus(0)
}

func at(address *url.URL, route string) string {
	path, query, _ := strings.Cut(route, "?")
	return strings.TrimSuffix(address.JoinPath(path).String()+"&"+query, "&")
}

func TestTheAPIAgreesWithLsUsageAndAdvise(t *testing.T) {
	b := newBench(t)
	b.project()
	for _, rates := range []string{"", "--rates nci-gadi "} {
		b.run("rm -f url")
		_, address := b.serve(rates + "out")
		api := func(route string) string {
			status, body := fetch(t, at(address, route))
			want(t, route, status, http.StatusOK)
			return body
		}
		command := func(words string) string {
			return b.run("jobsum " + rates + words + " --json out").wantStatus(0).stdout
		}
		type row struct {
			JobID   string `json:"job_id"`
			Outcome string `json:"outcome"`
			Tasks   int    `json:"num_tasks"`
			history.Amounts
		}
		for query, flags := range map[string]string{
			"":                                 "--tasks",
			"arrays=folded&sort=waste&limit=3": "--sort waste --limit 3",
			"array=106":                        "--array 106",
			"sort=efficiency&reverse=true&user=ada,bob&name=sim*&queue=normal":    "--tasks --sort efficiency --reverse --user ada,bob --name 'sim*' --queue normal",
			"since=2026-03-03&until=2026-03-08&outcome=failed,unknown&project=p1": "--since 2026-03-03 --until 2026-03-08 --outcome failed,unknown --project p1",
		} {
			listed := rig.Decode[[]row](t, command("ls "+flags))
			if diff := cmp.Diff(listed, rig.Decode[struct{ Jobs []row }](t, api("/api/jobs?"+query)).Jobs); diff != "" || len(listed) < 2 {
				t.Errorf("%s has %d rows (-ls +API):\n%s", query, len(listed), diff)
			}
		}

		type total struct {
			Project string
			Jobs    int
			history.Amounts
		}
		usage := rig.Decode[struct {
			Groups  []total
			Periods []json.RawMessage
		}](t, api("/api/usage?by=project&user=ada,bob"))
		if diff := cmp.Diff(rig.Decode[[]total](t, command("usage --by project --user ada,bob")), usage.Groups); diff != "" || len(usage.Groups) != 2 {
			t.Errorf("(-usage +API):\n%s", diff)
		}
		want(t, "days", len(usage.Periods), 11)
		day := rig.Decode[[]total](t, command("usage --by queue --user ada,bob --since 2026-03-08 --until 2026-03-09"))
		if diff := cmp.Diff(day, []total{rig.Decode[total](t, string(usage.Periods[6]))}); diff != "" {
			t.Errorf("8 March (-usage +API):\n%s", diff)
		}
		advised := rig.Decode[[]any](t, command("advise --user ada --name 'sim*'"))
		if diff := cmp.Diff(advised, rig.Decode[struct{ Requests []any }](t, api("/api/advise?name=sim_0")).Requests); diff != "" || len(advised) != 1 {
			t.Errorf("(-advise +API):\n%s", diff)
		}
	}
}

// awaitText waits for an element to show every one of texts.
func awaitText(t *testing.T, tab *browser.Tab, selector string, texts ...string) {
	t.Helper()
	rig.Eventually(t, fmt.Sprintf("%s to show %q", selector, texts), func() bool { return missingParts(tab.Text(selector), texts) == nil })
}

// follow clicks a link or a button, and waits for the next page.
func follow(t *testing.T, tab *browser.Tab, selector string) {
	t.Helper()
	tab.Navigating(func() { tab.Click(selector) })
}

func idsIn(tab *browser.Tab) string {
	return browser.Eval[string](tab, `[...document.querySelectorAll("#jobs td.job a")].map(a => a.textContent).join(" ")`)
}

func TestAManagerFindsTheWastefulJob(t *testing.T) {
	b, tab := newBench(t), browser.Start(t)
	b.project()
	b.env = append(b.env, "TZ=Australia/Sydney")
	_, address := b.serve("out")
	tab.Open(address.String())
	want(t, "the latest first", idsIn(tab), "111 110 109 106 105 104 103 102 101 100")
	awaitText(t, tab, `[id="job-.%2F105"]`, "unknown", "2h30m", "20 core-hours")
	awaitText(t, tab, `[id="job-.%2F104"]`, "2026-03-06 22:20:00 AEDT", "48 CPUs", "≤10%", "cores")
	awaitText(t, tab, "#groups tbody tr", "bob 3")

	tab.Click("[aria-expanded=false]")
	awaitText(t, tab, "#jobs tbody", "106_0", "106_2")
	tab.Click("#jobs th.waste a")
	rig.Eventually(t, "the list to be sorted", func() bool { return strings.HasPrefix(idsIn(tab), "104 106 106_2 ") })
	sorted := idsIn(tab)
	tab.Open(browser.Eval[string](tab, "location.href"))
	want(t, "the view that the URL holds", idsIn(tab), sorted)

	tab.Focus("[name=search]")
	tab.Navigating(func() { tab.Type("SIM bob" + kb.Enter) })
	want(t, "the jobs found", idsIn(tab), "104 110")
	tab.Click(`[value="./104"]`)
	tab.Click(`[value="./110"]`)
	follow(t, tab, "#jobs button")
	awaitText(t, tab, "#comparison", "104 sim_4", "110 sim_10", "Speed-up 0.7×", "2h20m 3h20m (+43%)")

	follow(t, tab, "#comparison a")
	awaitText(t, tab, ".facts", "Ended2026-03-06 22:20:00 AEDT")
	follow(t, tab, "#fact-other-runs a")
	want(t, "the runs of its kind", idsIn(tab), "110 104")
	awaitText(t, tab, "#requests", "From 2 runs of sim by bob; the latest on 1 node booked 8 CPUs", "#SBATCH --time=")
	want(t, "bars", tab.Count(".runs .bars a"), 4*2)

	tab.Open(at(address, "/?limit=4&offset=4"))
	follow(t, tab, "[rel=next]")
	want(t, "the last page", idsIn(tab), "101 100")
	first := rig.Decode[[]history.Row](t, b.run("jobsum ls out --json --until 2026-03-03").stdout)[0]
	want(t, "the first bar", browser.Eval[string](tab, `document.querySelector("#trend title").textContent`), "2 Mar 2026: 1 job, 13.3 core-hours, "+human.Number(*first.IdleCoreHours)+" wasted")
	follow(t, tab, "#trend a")
	want(t, "the first day", idsIn(tab), "100")
	want(t, "problems", strings.Join(tab.Problems(), "\n"), "")

	tab.Open(at(address, "/jobs/999"))
	awaitText(t, tab, "main", `there is no job "999"`)
	follow(t, tab, ".back a")
	want(t, "markup from a user's name", tab.Count("#jobs i, #groups i"), 0)
	for _, route := range []string{"/", "/runs?name=sim_4", "/jobs/104"} {
		tab.Phone()
		tab.Open(at(address, route))
		want(t, route+" is wider than a phone by", browser.Eval[int](tab, `document.documentElement.scrollWidth - document.documentElement.clientWidth`), 0)
	}
}

func TestAnUpdateDisturbsNothing(t *testing.T) {
	b, tab := newBench(t), browser.Start(t)
	start := time.Now().Add(-20 * time.Minute).Truncate(20 * time.Second) // samples fall on round times of the clock
	job := synth.Job{Nodes: 17, CPUs: 1, Running: true, Start: start, Duration: 20 * time.Minute, Interval: 20 * time.Second}
	job.Make(t, b.dir+"/out")
	server, address := b.serve("out")
	// update makes the job longer, and has the page look at once.
	update := func() (asOf string) {
		job.Duration += job.Interval
		job.Make(t, b.dir+"/out")
		browser.Eval[bool](tab, `dispatchEvent(new Event("jobsum:navigate"))`)
		return start.Add(job.Duration).UTC().Format(time.TimeOnly)
	}
	state := func() string {
		return browser.Eval[string](tab, `[location.search, document.querySelector(".axis").textContent, String(getSelection()), document.activeElement.textContent,
			Math.round(document.activeElement.getBoundingClientRect().top), document.querySelector("#nodes .scroll").scrollTop].join("|")`)
	}
	tab.Open(at(address, "/jobs/1001"))
	step := func() string {
		return browser.Eval[string](tab, `document.querySelector("#all-nodes .strip").dataset.grid.split(" ")[1]`)
	}
	want(t, "seconds in a column", step(), "4")
	tab.Drag(tab.At("#map-cpu .plot", 0.2, 0.5), tab.At("#map-cpu .plot", 0.3, 0.5))
	rig.Eventually(t, "finer values", func() bool { return step() == "0.25" })
	tab.Drag(tab.At("#map-cpu .plot", 0.5, 15.5/17))
	awaitText(t, tab, "details[data-node=n016]", "Network")

	browser.Eval[bool](tab, `getSelection().selectAllChildren(document.querySelector("#fact-user")), document.querySelector("#nodes .scroll").scrollTop = 20, true`)
	before := state()
	awaitText(t, tab, ".facts", update())
	want(t, "zoom, selection, focus and scroll", state(), before)
	want(t, "the notice", tab.Text("#notice"), "")

	browser.Eval[bool](tab, `getSelection().selectAllChildren(document.querySelector(".facts")), true`)
	before, asOf := state(), update()
	awaitText(t, tab, "#notice", "paused")
	want(t, "selected text that is out of date", state(), before)
	want(t, "the notice is in view", browser.Eval[bool](tab, `(b => b.top > 0 && b.bottom < innerHeight)(document.querySelector("#notice").getBoundingClientRect())`), true)
	browser.Eval[bool](tab, `getSelection().empty(), true`)
	awaitText(t, tab, ".facts", asOf)

	button := tab.At("[data-zoom=all]", 0.5, 0.5)
	tab.Press(button)
	asOf = update()
	awaitText(t, tab, "#notice", "button is held")
	tab.Release(button)
	awaitText(t, tab, ".facts", asOf)
	rig.Eventually(t, "the click to count", func() bool { return step() == "4" })
	want(t, "problems", strings.Join(tab.Problems(), "\n"), "")

	rig.Must(t, server.cmd.Process.Signal(syscall.SIGINT))
	awaitText(t, tab, "#notice", "Not updated since", "does not answer")
}
