// Package load turns a job's files into its merged summary, with outcome, cost
// and advice. Every view uses it, so that all show the same values.
package load

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jobmon/jobmon/internal/energy"
	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// Settings are what the user asked for.
type Settings struct {
	Reading summary.Options
	// Rates price a job; nil if there are none.
	Rates *billing.Rates
	// BareCost leaves out the arithmetic of a cost, which a list does not show.
	BareCost bool
	// AskEnd, unless nil, asks the scheduler how a job ended. It returns nil if that is not known.
	AskEnd func(*schema.Merged) (*schema.Exit, error)
	// Advise, unless nil, takes the place of [advice.For], so that a job's other runs can count.
	Advise func(locate.Job, *schema.Merged, *billing.Rates) []schema.Advice
}

// Price sets a job's energy, and its cost or the reason that it has none. What the
// summary held before is dropped: it may come from other rates.
func (s Settings) Price(m *schema.Merged) {
	energy.Fill(m, s.Rates.Energy(m.Queue))
	m.Cost, m.CostUnknown = nil, ""
	if !s.Rates.Charges() {
		return
	}
	cost := s.Rates.Cost
	if s.BareCost {
		cost = s.Rates.BareCost
	}
	var err error
	if m.Cost, err = cost(m); err != nil {
		m.CostUnknown = err.Error()
	}
}

// Job is a job's files and what they say.
type Job struct {
	locate.Job
	Merged schema.Merged
	// Saved is true if Merged was read from its file, the nodes' files being gone.
	Saved bool
}

// Load merges a job from its logs. What it could not read is in the job's
// Notes, with an error too.
func (s Settings) Load(found locate.Job) (Job, error) {
	return s.Reload(summary.NewReader(found.FS(), s.Reading), found)
}

// Reload is Load through a reader that is kept, for a job that is followed.
func (s Settings) Reload(reader *summary.Reader, found locate.Job) (Job, error) {
	merged, problems := reader.Read(timeline.Dated(found.FS(), found.Manifest))
	j := Job{Job: found, Merged: merged}
	for _, err := range problems {
		j.Notes = append(j.Notes, locate.In(j.Dir, err))
	}
	if len(merged.Attempts) == 0 {
		saved, err := summary.ReadMerged(j.FS(), j.Manifest.MergedSummary)
		switch {
		case err == nil && saved.NumNodesReporting > 0:
			j.Notes = append(j.Notes, errors.New("no node's files can be read; this is the merged summary as it was saved"))
			saved.Outcome = outcome.Of(&saved, time.Now())
			j.Merged, j.Saved = saved, true
		case len(problems) > 0:
			return j, errors.New("no node's files can be read")
		case err != nil && (len(j.Manifest.Files) == 0 || !errors.Is(err, fs.ErrNotExist)):
			return j, locate.In(j.Dir, err)
		}
	}
	if found.Part != nil && found.Part.Copied {
		j.Merged.JobName, j.Merged.Project = schema.Unknown, schema.Unknown
		j.Notes = append(j.Notes, fmt.Errorf("%s: this job's name and project were not recorded, and its booking is that of an earlier job with its id", found.Path()))
	}
	s.addSchedulersEnd(&j)
	nameFunctions(j.Merged.Profile)
	j.Merged.Lineage = locate.WithArray(j.Merged.JobID, j.Merged.Lineage)
	if j.Saved {
		s.priceSaved(&j.Merged)
	} else {
		s.Price(&j.Merged)
	}
	if s.Advise != nil {
		j.Merged.Advice = s.Advise(found, &j.Merged, s.Rates)
	} else {
		j.Merged.Advice = advice.For(&j.Merged, s.Rates)
	}
	return j, nil
}
