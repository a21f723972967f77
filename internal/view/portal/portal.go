// Package portal draws the server's pages about many jobs: the list with its totals, a name's runs, and a
// comparison. Its rows and totals are those of package history, so they agree with ls and usage.
package portal

import (
	"embed"
	"html/template"
	"io"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/schema"
)

//go:embed *.html
var layouts embed.FS

//go:embed portal.css
var style string

//go:embed live.js
var liveScript string

// A Site is what all pages of one server share.
type Site struct {
	// Root leads from the page to the list, and ends with a slash.
	Root  string
	Token string
	// Dir is the directory that is served.
	Dir string
	// Priced is true if there are rates. Cost and waste are then in SU, and else in core-hours.
	Priced bool
	Zone   *time.Location
}

// URL returns a link to a route, which has no slash at its start.
func (s Site) URL(route string, query url.Values) string {
	all := url.Values{"token": {s.Token}}
	maps.Copy(all, query)
	return s.Root + route + "?" + all.Encode()
}

func (s Site) jobURL(job *history.Source) string {
	return s.URL("jobs/"+url.PathEscape(job.ID), url.Values{"dir": {job.Dir}})
}

// groupURL leads to the jobs of a user, project or queue among those that a query chooses, or to a name's page.
func (s Site) groupURL(query url.Values, by, group string) string {
	if by == "name" {
		return s.URL("runs", with(query, "name", group))
	}
	return s.URL("", with(query, by, strings.NewReplacer(",", "?", "*", "?").Replace(group)))
}

// ForJob returns what the page of the job in dir needs.
func (s Site) ForJob(dir string) *report.Site {
	return &report.Site{
		Home: s.URL("", nil), Scripts: []string{liveScript}, Served: true, Zone: s.Zone, Query: url.Values{"token": {s.Token}, "dir": {dir}},
		Links: func(m *schema.Merged) map[string]string {
			return map[string]string{
				"User": s.groupURL(nil, "user", m.UserID), "Project": s.groupURL(nil, "project", m.Project), "Queue": s.groupURL(nil, "queue", m.Queue),
				"Other runs": s.groupURL(nil, "name", m.JobName), "Array": s.URL("", url.Values{"array": {m.ArrayJobID}}),
			}
		},
	}
}

// WriteError writes a page that says what went wrong. It offers to search for a job's id, unless that is empty.
func (s Site) WriteError(w io.Writer, title string, err error, jobID string) error {
	page := struct{ Title, Message, ID, Search string }{Title: title, Message: human.Clip(err.Error(), 600)}
	if jobID != "" {
		page.ID, page.Search = name(jobID), s.URL("", url.Values{"search": {jobID}})
	}
	return s.write(w, report.Frame{Title: title, Home: s.URL("", nil)}, "error.html", page)
}

func (s Site) write(w io.Writer, frame report.Frame, layout string, data any) error {
	all, err := template.New(layout).ParseFS(layouts, "*.html")
	if err != nil {
		return err
	}
	var main strings.Builder
	if err := all.Execute(&main, data); err != nil {
		return err
	}
	frame.Style, frame.Served = style, true
	return frame.Write(w, template.HTML(main.String()))
}
