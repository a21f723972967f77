package history

import (
	"slices"
	"time"
)

// A Period has the jobs that ended at Since or later and before Until, as those filters choose them.
type Period struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	Total
}

// Periods are abutting hours, days, weeks, months or years.
type Periods struct {
	Unit string
	All  []Period

	edges []int64
}

// PeriodsOf returns empty periods in a zone that cover the ends of jobs. It takes the shortest unit of which
// most are enough, or else the last of the years.
func PeriodsOf[J interface{ End() time.Time }](jobs []J, zone *time.Location, most int) (p Periods) {
	var first, last time.Time
	for _, job := range jobs {
		end := job.End()
		if !end.IsZero() && (first.IsZero() || end.Before(first)) {
			first = end
		}
		if end.After(last) {
			last = end
		}
	}
	if first.IsZero() {
		return p
	}
	last = last.In(zone)
	year, month, day := last.Date()
	hour := last.Add(-time.Duration(last.Minute())*time.Minute - time.Duration(last.Second())*time.Second).Truncate(time.Second)
	monday := day - (int(last.Weekday())+6)%7
	for _, unit := range []struct {
		name  string
		start func(n int) time.Time // of the nth after the last job's
	}{
		{"hour", func(n int) time.Time { return hour.Add(time.Duration(n) * time.Hour) }},
		{"day", func(n int) time.Time { return time.Date(year, month, day+n, 0, 0, 0, 0, zone) }},
		{"week", func(n int) time.Time { return time.Date(year, month, monday+7*n, 0, 0, 0, 0, zone) }},
		{"month", func(n int) time.Time { return time.Date(year, month+time.Month(n), 1, 0, 0, 0, 0, zone) }},
		{"year", func(n int) time.Time { return time.Date(year+n, 1, 1, 0, 0, 0, 0, zone) }},
	} {
		n := 0
		for n > 1-most && unit.start(n).After(first) {
			n--
		}
		for p = (Periods{Unit: unit.name}); n <= 0; n++ {
			p.All, p.edges = append(p.All, Period{Since: unit.start(n), Until: unit.start(n + 1)}), append(p.edges, unit.start(n).Unix())
		}
		if !p.All[0].Since.After(first) {
			break
		}
	}
	return p
}

// Of returns the index of the period in which a job ended, or -1. A running job is in that of its last sample.
func (p Periods) Of(end time.Time) int {
	after, _ := slices.BinarySearch(p.edges, end.Unix()+1)
	return after - 1
}

// Add counts a job in its period.
func (p Periods) Add(job *Row) {
	if i := p.Of(job.end); i >= 0 {
		p.All[i].Add(job)
	}
}
