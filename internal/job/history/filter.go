package history

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// Filter chooses jobs. Its zero value passes all.
type Filter struct {
	User, Project, Queue, Name Patterns
	Outcomes, States           []string
	// A job passes if it ended at Since or later, and before Until. So periods that abut share no job.
	Since, Until time.Time
	// Array is an array's id, as a user writes it.
	Array string
	// Words, in lower case, must each be in one of the job's names or ids.
	Words []string
}

// Set adds the condition that a flag or a URL's parameter of that name gives.
func (f *Filter) Set(name, text string, now time.Time) (err error) {
	switch name {
	case "user":
		err = f.User.addList(text)
	case "project":
		err = f.Project.addList(text)
	case "queue":
		err = f.Queue.addList(text)
	case "name": // which may hold a comma
		err = f.Name.Add(text)
	case "outcome":
		f.Outcomes, err = addChoices(f.Outcomes, name, text, outcome.All())
	case "state":
		f.States, err = addChoices(f.States, name, text, States())
	case "since":
		f.Since, err = parseMoment(text, now)
	case "until":
		f.Until, err = parseMoment(text, now)
	case "array":
		f.Array = text
	case "search":
		f.Words = append(f.Words, strings.Fields(strings.ToLower(text))...)
	default:
		err = fmt.Errorf("no filter is called %q", name)
	}
	return err
}

func addChoices(chosen []string, name, list string, values []string) ([]string, error) {
	for given := range strings.SplitSeq(list, ",") {
		given = strings.ToLower(strings.TrimSpace(given))
		i := slices.IndexFunc(values, func(value string) bool { return given == value || given == outcome.Word(value) })
		if i < 0 {
			return nil, fmt.Errorf("the %ss are %s", name, strings.Join(values, ", "))
		}
		chosen = append(chosen, values[i])
	}
	return chosen, nil
}

func parseMoment(text string, now time.Time) (time.Time, error) {
	moment, ok := human.ParseMoment(text, now)
	if !ok {
		return moment, errors.New("not a time; write one such as 2026-03-01, 2026-03-01T09:00 or 7d")
	}
	return moment, nil
}

// Passes reports whether the job meets every condition.
func (f Filter) Passes(j Job) bool {
	return f.passes(&Row{Identity: j.Identity, Lineage: j.Lineage, Outcome: j.Outcome, State: j.State, end: j.End})
}

// Select returns the rows that meet every condition, in a new slice.
func (f Filter) Select(rows []*Row) []*Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r *Row) bool { return !f.passes(r) })
}

func (f *Filter) passes(r *Row) bool {
	return (f.Outcomes == nil || slices.Contains(f.Outcomes, r.Outcome)) && (f.States == nil || slices.Contains(f.States, r.State)) &&
		(f.Since.IsZero() || !r.end.Before(f.Since)) && (f.Until.IsZero() || r.end.Before(f.Until)) &&
		f.User.match(r.UserID) && f.Project.match(r.Project) && f.Queue.match(r.Queue) && f.Name.match(r.JobName) &&
		(f.Array == "" || locate.IsArray(f.Array, r.ArrayJobID)) &&
		!slices.ContainsFunc(f.Words, func(word string) bool { return !r.mentions(word) })
}

func (r *Row) mentions(word string) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), word) }
	return has(r.JobName) || has(r.UserID) || has(r.Project) || has(r.Queue) || has(r.JobID) || has(r.ArrayJobID) ||
		strings.Contains(word, "_") && has(r.ShownID())
}

// Patterns match a text that any of them does; with none, every text.
type Patterns []func(string) bool

// Add adds a pattern in which * stands for any text and ? for any character.
func (p *Patterns) Add(pattern string) error {
	wild := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	compiled, err := regexp.Compile("(?s)^" + wild + "$")
	if err != nil {
		return errors.New("the pattern is not UTF-8, or is too long")
	}
	match := compiled.MatchString
	if !strings.ContainsAny(pattern, "*?") {
		match = func(text string) bool { return text == pattern } // many times faster
	}
	*p = append(*p, match)
	return nil
}

func (p *Patterns) addList(list string) error {
	for pattern := range strings.SplitSeq(list, ",") {
		if err := p.Add(pattern); err != nil {
			return err
		}
	}
	return nil
}

func (p Patterns) match(text string) bool {
	if text == "" && p.match(schema.Unknown) { // as its row shows it
		return true
	}
	return p == nil || slices.ContainsFunc(p, func(match func(string) bool) bool { return match(text) })
}
