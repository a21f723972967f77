package history

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/human"
	"github.com/jobmon/jobmon/internal/locate"
)

// Filter chooses jobs. Its zero value passes all.
type Filter struct {
	User, Project, Queue, Name Patterns
	States                     []string
	// A job passes if it ended at Since or later, and before Until. So periods that abut share no job.
	Since, Until time.Time
	// Array is an array's id, as a user writes it.
	Array string
}

// Passes reports whether the job meets every condition.
func (f Filter) Passes(j Job) bool {
	return f.User.match(j.UserID) && f.Project.match(j.Project) && f.Queue.match(j.Queue) && f.Name.match(j.JobName) &&
		(f.States == nil || slices.Contains(f.States, j.State)) &&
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

// ParseMoment reads a date or a time, in now's zone unless it has its own; Unix seconds; or a time before now such as 7d.
func ParseMoment(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{"2006-01", time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if moment, err := time.ParseInLocation(layout+zone, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
				return moment, nil
			}
		}
	}
	// Fewer digits would be a date such as 20260301, or an age with no unit.
	if seconds, err := strconv.ParseUint(text, 10, 64); err == nil && (len(text) == 9 || len(text) == 10) {
		return time.Unix(int64(seconds), 0).In(now.Location()), nil
	}
	text = strings.TrimPrefix(text, "-") // as tail takes it
	// "09:00" and "3-12" would be read as lengths of time, and are more likely meant otherwise.
	if ago, err := human.ParseWalltime(text); err == nil && !strings.ContainsAny(text, ":-") {
		return now.Add(-ago), nil
	}
	return time.Time{}, errors.New("not a time; write one such as 2026-03-01, 2026-03-01T09:00 or 7d")
}
