// Package scrape reads Prometheus endpoints: an application's, and a dcgm-exporter's. It returns the
// raw values. Package summary removes the warm-up later, from the log.
package scrape

import (
	"context"

	"github.com/jobmon/jobmon/schema"
)

// Config says what to scrape.
type Config struct {
	// URL is the endpoint. The scheme defaults to http, and the path to /metrics.
	URL string
	// Match lists the names to keep, in which * stands for any text. Empty keeps all.
	Match []string
}

// A Scraper reads one application's endpoint. It remembers which series it has
// chosen, and is not safe for concurrent use.
type Scraper struct {
	endpoint endpoint
	filter   filter
	quota    quota
}

// New checks c, and makes no request.
func New(c Config) (*Scraper, error) {
	e, err := newEndpoint(c.URL)
	if err != nil {
		return nil, err
	}
	f, err := newFilter(c.Match)
	if err != nil {
		return nil, err
	}
	return &Scraper{endpoint: e, filter: f}, nil
}

// Read scrapes once, and returns the series in order of name and labels. The note says what was left
// out, if anything. The text of a note or an error changes only when its cause does, and contains no
// more of the URL than the host.
func (s *Scraper) Read(ctx context.Context) (series []schema.ScrapedSeries, note string, err error) {
	families, err := s.endpoint.read(ctx, s.filter)
	if err != nil {
		return nil, "", err
	}
	series, note = s.quota.choose(seriesOf(families, s.filter))
	if len(series) == 0 && note == "" && len(s.filter) > 0 {
		note = "no metric matches --scrape-match"
	}
	return series, note, nil
}
