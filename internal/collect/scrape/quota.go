package scrape

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

// The limits of one job_app line.
const (
	maxSeries        = 1000
	maxSeriesPerName = 200
	maxLoggedBytes   = 256 << 10
)

// quota chooses the series that are logged. A chosen series keeps its place even while it is absent. A
// series that replaced it would look new to a reader of the log, and be counted from zero.
type quota struct {
	sizes  map[string]int // by the identity's JSON
	ofName map[string]int
	bytes  int
	cut    bool
}

type candidate struct {
	schema.ScrapedSeries
	key        string
	familySize int // the series of its name
}

func (q *quota) choose(families [][]schema.ScrapedSeries) (series []schema.ScrapedSeries, note string) {
	candidates := candidatesOf(families)
	known := func(c candidate) bool { return q.sizes[c.key] > 0 }
	if len(candidates) > 0 && !slices.ContainsFunc(candidates, known) { // the first scrape, or another application
		*q = quota{sizes: map[string]int{}, ofName: map[string]int{}}
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !q.admit(c) })
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.key, b.key)) })
	for _, c := range candidates {
		series = append(series, c.ScrapedSeries)
	}
	if q.cut {
		note = fmt.Sprintf("some series are left out, past the limit of %d, %d of one name, or %d KiB; choose with --scrape-match",
			maxSeries, maxSeriesPerName, maxLoggedBytes>>10)
	}
	return series, note
}

// candidatesOf sorts small families first, so that a family with a label for each request cannot use up the quota.
func candidatesOf(families [][]schema.ScrapedSeries) (all []candidate) {
	for _, family := range families {
		for _, s := range family {
			key, _ := json.Marshal(s.SeriesIdentity) // strings cannot fail
			all = append(all, candidate{ScrapedSeries: s, key: string(key), familySize: len(family)})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.familySize, b.familySize), cmp.Compare(a.key, b.key))
	})
	return slices.CompactFunc(all, func(a, b candidate) bool { return a.key == b.key })
}

func (q *quota) admit(c candidate) bool {
	// The size allows for the longest numbers, so that growing values change no choice.
	const numberBytes, keyBytes = 26, 48
	had := q.sizes[c.key]
	size := max(had, len(c.key)+keyBytes+numberBytes*(2+2*len(c.Bounds)))
	full := len(q.sizes) >= maxSeries || q.ofName[c.Name] >= maxSeriesPerName
	if had == 0 && full || q.bytes+size-had > maxLoggedBytes {
		q.cut = true
		return false
	}
	if had == 0 {
		q.ofName[c.Name]++
	}
	q.sizes[c.key], q.bytes = size, q.bytes+size-had
	return true
}
