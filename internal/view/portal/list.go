package portal

import (
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/index"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/report"
)

const (
	maxAlerts      = 8
	maxSuggestions = 200
	// rowsSuggestedFrom are a sample of a large site's, since looking at all would take a tenth of a page's time.
	rowsSuggestedFrom = 10_000
)

// A listPage is what list.html shows: the front page, or a name's.
type listPage struct {
	Title, Subject, Unreadable, Empty string
	Form                              form
	Alerts                            []alert
	Totals                            totals
	// Trend and Groups are of the front page, and Requests and Runs of a name's.
	Trend    *trend
	Groups   *groups
	Requests []request
	Runs     []runsChart
	Table    table
	Links    []link
}

type link struct {
	Text, URL string
	Current   bool
}

// An alert is a running job that needs someone now.
type alert struct {
	link
	About string
}

type form struct {
	Action, Clear string
	Fields        []field
	Hidden        [][2]string
}

// A field is a menu if IsMenu, and else text with Choices as suggestions.
type field struct {
	Key, Label, Value, Hint string
	Choices                 []string
	IsMenu                  bool
}

// WriteList writes the front page.
func (s Site) WriteList(w io.Writer, sel Selection, all index.List) error {
	rows := sel.Rows(all.Rows)
	var periods history.Periods
	var charges []charge
	var charging sync.WaitGroup
	charging.Go(func() { periods, charges = s.charges(sel, rows) })
	page, usage := s.listPage("", sel, all, rows)
	charging.Wait()
	page.Title, page.Subject = "Jobs", human.Text(s.Dir)
	page.Trend, page.Groups = s.overTime(sel, periods, charges, usage)
	page.Links = []link{
		{Text: "Jobs as JSON", URL: s.URL("api/jobs", sel.Query)}, {Text: "Totals as JSON", URL: s.URL("api/usage", sel.Query)},
		{Text: "Prometheus metrics", URL: s.URL("metrics", nil)},
	}
	return s.write(w, report.Frame{Title: "Jobs in " + page.Subject, Scripts: []string{liveScript}}, "list.html", page)
}

func (s Site) listPage(route string, sel Selection, all index.List, rows []*history.Row) (listPage, *history.Usage) {
	added := make(chan *history.Usage) // on another core, since it is most of a page's work
	go func() { added <- sel.Usage(rows) }()
	page := listPage{Form: s.form(route, sel, all.Rows), Alerts: s.alerts(active(rows)), Table: s.table(route, sel, rows)}
	counts := countsOf(rows)
	usage := <-added
	page.Totals = s.totals(route, sel, counts, usage)
	if all.Unreadable > 0 {
		page.Unreadable = count(all.Unreadable, "file") + " could not be read. jobsum serve says why where it was started."
	}
	if len(all.Rows) == 0 {
		page.Empty = "No jobs here. One that starts will appear by itself."
	} else if len(rows) == 0 {
		page.Empty = "No job passes the filters."
	}
	return page, usage
}

func (s Site) alerts(rows []*history.Row) (all []alert) {
	more := 0
	for _, r := range rows {
		switch {
		case !r.Stalled && !r.NearMemoryLimit:
		case len(all) == maxAlerts:
			more++
		default:
			what := "is about to run out of memory"
			if r.Stalled {
				what = "has stalled"
			}
			about := human.Join(", ", name(r.JobName), name(r.UserID), cpusOf(r))
			all = append(all, alert{link{Text: "Job " + name(r.ShownID()) + " " + what, URL: s.jobURL(r.Source)}, about})
		}
	}
	if more > 0 {
		all = append(all, alert{link: link{Text: count(more, "more running job"), URL: s.URL("", with(nil, "outcome", "running"))}})
	}
	return all
}

func (s Site) form(route string, sel Selection, all []*history.Row) form {
	users, projects, queues := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := 0; i < len(all); i += 1 + len(all)/rowsSuggestedFrom {
		r := all[i]
		users[r.UserID], projects[r.Project], queues[r.Queue] = true, true, true
	}
	sorted := func(set map[string]bool) []string {
		values := slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(value string) bool { return value == "" || value != name(value) })
		return values[:min(len(values), maxSuggestions)]
	}
	ages := []string{"24h", "7d", "30d", "365d"}
	f := form{Action: s.Root + route, Hidden: [][2]string{{"token", s.Token}}, Fields: []field{
		{Key: "search", Label: "Search", Hint: "id, name, user…"}, {Key: "user", Label: "User", Choices: sorted(users)},
		{Key: "project", Label: "Project", Choices: sorted(projects)}, {Key: "queue", Label: "Queue", Choices: sorted(queues)},
		{Key: "name", Label: "Name", Hint: "train*"}, {Key: "outcome", Label: "Outcome", Choices: outcomeWords(), IsMenu: true},
		{Key: "since", Label: "Ended since", Hint: "7d", Choices: ages}, {Key: "until", Label: "Ended before", Hint: "2026-03-01", Choices: ages},
	}}
	for _, key := range []string{"array", "state"} {
		if sel.Query.Has(key) {
			f.Fields = append(f.Fields, field{Key: key, Label: capital(key)})
		}
	}
	for i := range f.Fields {
		one := &f.Fields[i]
		if one.Value = strings.Join(sel.Query[one.Key], ","); one.Value != "" {
			f.Clear = s.URL("", nil)
		}
		if one.IsMenu && one.Value != "" && !slices.Contains(one.Choices, one.Value) {
			one.Choices = append(one.Choices, one.Value)
		}
	}
	for _, key := range []string{"sort", "reverse", "arrays", "by", "groups", "limit"} {
		if sel.Query.Has(key) {
			f.Hidden = append(f.Hidden, [2]string{key, sel.Query.Get(key)})
		}
	}
	return f
}

func outcomeWords() (words []string) {
	for _, one := range outcome.All() {
		words = append(words, outcome.Word(one))
	}
	return words
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
