package history

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/job/locate"
)

// Filter chooses jobs. Its zero value passes all.
type Filter struct {
	User, Project, Queue, Name Patterns
	Outcomes, States           []string
	// A job passes if it ended at Since or later, and before Until. So periods that abut share no job.
	Since, Until time.Time
	// Array is an array's id, as a user writes it.
	Array string
}

// Passes reports whether the job meets every condition.
func (f Filter) Passes(j Job) bool {
	return f.User.match(j.UserID) && f.Project.match(j.Project) && f.Queue.match(j.Queue) && f.Name.match(j.JobName) &&
		(f.Outcomes == nil || slices.Contains(f.Outcomes, j.Outcome)) && (f.States == nil || slices.Contains(f.States, j.State)) &&
		(f.Since.IsZero() || !j.End.Before(f.Since)) && (f.Until.IsZero() || j.End.Before(f.Until)) &&
		(f.Array == "" || locate.IsArray(f.Array, j.ArrayJobID))
}

// Patterns match a text that any of them does; with none, every text.
type Patterns []*regexp.Regexp

// Add adds a pattern in which * stands for any text and ? for any character.
func (p *Patterns) Add(pattern string) error {
	wild := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	compiled, err := regexp.Compile("(?s)^" + wild + "$")
	if err != nil {
		return errors.New("the pattern is not UTF-8, or is too long")
	}
	*p = append(*p, compiled)
	return nil
}

func (p Patterns) match(text string) bool {
	return p == nil || slices.ContainsFunc(p, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
}
