package main

import (
	"context"
	"errors"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/scrape"
	"github.com/jobmon/jobmon/schema"
)

// scraper is made once, as it remembers which series it has chosen.
func scraper(first wire.Request) func(wire.Request) wire.Reply {
	s, err := scrape.New(scrape.Config{URL: first.URL, Match: first.Match})
	if err != nil {
		return refuse(wire.Reply{Reason: err.Error()})
	}
	return func(wire.Request) wire.Reply {
		series, note, err := s.Read(context.Background())
		if err != nil {
			return errorReply(err)
		}
		return wire.Reply{Status: schema.StatusOK, Reason: note, Series: series}
	}
}

func readDCGM(request wire.Request) wire.Reply {
	work, err := scrape.DCGM(context.Background(), request.URL)
	if err != nil {
		return errorReply(err)
	}
	return wire.Reply{Status: schema.StatusOK, Work: work}
}

func errorReply(err error) wire.Reply {
	if errors.Is(err, scrape.ErrNotUp) {
		return wire.Reply{Status: schema.StatusUnavailable, Reason: err.Error()}
	}
	return wire.Reply{Status: schema.StatusFailed, Reason: err.Error()}
}
