// Package server owns "jobsum serve": who may ask, the routes, and keeping what
// has been read between requests. It writes no file and reads none outside its directory.
package server

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/gzhttp"

	"github.com/jobmon/jobmon/internal/job/load"
)

const (
	mostViews   = 8    // jobs whose pages are kept up to date
	mostRows    = 1000 // of finished jobs
	mostNotes   = 1000 // remembered, so that each is told once
	mostReaders = 4    // requests that read whole logs at once

	// patience is for each read from a client and each write to it. Reading a
	// job's logs has no limit, since it takes as long as the job is big.
	patience      = 30 * time.Second
	shutdownGrace = 2 * time.Second
)

// Config is what a Server needs.
type Config struct {
	Root     *os.Root
	Token    string
	Settings load.Settings
	// Note is told once of each file that cannot be read. Calls do not overlap.
	Note func(error)
}

// A Server serves the jobs under one directory.
type Server struct {
	config  Config
	index   index
	views   *lru.Cache[viewKey, *view]
	rows    *lru.Cache[rowKey, row]
	readers turns
}

// New returns a Server. config.Root must stay open while it is used.
func New(config Config) *Server {
	s := &Server{config: config, readers: make(turns, mostReaders)}
	s.index = index{root: config.Root, turn: make(turns, 1), note: config.Note, noted: newCache[string, bool](mostNotes)}
	s.views, s.rows = newCache[viewKey, *view](mostViews), newCache[rowKey, row](mostRows)
	return s
}

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // it fails only for a size under 1
	return cache
}

// URL returns the list of jobs at an address, with the token.
func (s *Server) URL(address net.Addr) string {
	return "http://" + address.String() + "/" + s.query(url.Values{})
}

// query returns what follows a link's path.
func (s *Server) query(values url.Values) string {
	values.Set("token", s.config.Token)
	return "?" + values.Encode()
}

// Handler returns every route, behind the token.
func (s *Server) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/{$}", route(s.listPage))
	routes.Handle("/jobs/{id}", route(s.jobPage))
	routes.Handle("/api/jobs", route(s.listJSON))
	routes.Handle("/api/jobs/{id}/summary", route(s.summaryJSON))
	routes.Handle("/api/jobs/{id}/series", route(s.seriesJSON))
	routes.Handle("/metrics", route(s.metrics))
	routes.Handle("/", route(func(http.ResponseWriter, *http.Request) error {
		return refusal{http.StatusNotFound, errors.New("no such route; there are /, /jobs/ID, /api/jobs, /api/jobs/ID/summary, /api/jobs/ID/series and /metrics")}
	}))
	return guard(s.config.Token, patient(gzhttp.GzipHandler(routes)))
}

// Serve answers on listener until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener, errs io.Writer) error {
	server := &http.Server{
		Handler: s.Handler(), ReadHeaderTimeout: patience, WriteTimeout: patience, IdleTimeout: 4 * patience, MaxHeaderBytes: 64 << 10,
		DisableGeneralOptionsHandler: true, ErrorLog: log.New(errs, "jobsum: ", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// turns lets a few goroutines at once do something.
type turns chan struct{}

// take waits for a turn for as long as the client does.
func (t turns) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turns) give() { <-t }
