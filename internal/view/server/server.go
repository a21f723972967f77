// Package server implements "jobsum serve": access control, the routes, and a cache of what has been
// read. It writes no files, and reads none outside its directory.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/gzhttp"
	"golang.org/x/sync/semaphore"

	"github.com/jobmon/jobmon/internal/job/index"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
)

const (
	maxViews   = 8 // jobs whose pages are kept up to date
	maxReaders = 4 // requests that read whole logs at once

	// clientTimeout applies to each read from a client and each write to it. Reading a job's logs has no
	// timeout, because its time grows with the job.
	clientTimeout = 30 * time.Second
	shutdownGrace = 2 * time.Second
)

// Config is what a Server needs.
type Config struct {
	Dir      locate.Folder
	Token    string
	Settings load.Settings
	// BaseURL is where a proxy offers the server, from [ParseBaseURL].
	BaseURL url.URL
	// Certificate is nil for plain HTTP.
	Certificate *tls.Certificate
	// Note is called once for each file that cannot be read. Calls do not overlap.
	Note func(error)
}

// A Server serves the jobs under one directory.
type Server struct {
	config  Config
	index   *index.Index
	views   *lru.Cache[viewKey, *view]
	readers *semaphore.Weighted
}

// New returns a Server.
func New(config Config) *Server {
	views, _ := lru.New[viewKey, *view](maxViews) // it fails only for a size under 1
	return &Server{config: config, index: index.New(config.Dir, config.Settings, config.Note), views: views, readers: semaphore.NewWeighted(maxReaders)}
}

// Handler returns every route, behind the token.
func (s *Server) Handler() http.Handler {
	routes := http.NewServeMux()
	for pattern, handle := range map[string]route{
		"/{$}": s.listPage, "/runs": s.runsPage, "/compare": s.comparePage, "/jobs/{id}": s.jobPage,
		"/api/jobs": s.listJSON, "/api/usage": s.usageJSON, "/api/advise": s.adviseJSON,
		"/api/jobs/{id}/summary": s.summaryJSON, "/api/jobs/{id}/series": s.seriesJSON, "/metrics": s.metrics,
		"/": func(http.ResponseWriter, *http.Request) error {
			return requestError{http.StatusNotFound, errors.New("no such route; there are /, /runs, /compare, /jobs/ID, " +
				"/api/jobs, /api/usage, /api/advise, /api/jobs/ID/summary, /api/jobs/ID/series and /metrics")}
		},
	} {
		routes.Handle(pattern, s.withErrors(handle))
	}
	return s.config.guard(withWriteDeadlines(gzhttp.GzipHandler(underBase(s.config.BaseURL, routes))))
}

// Serve answers on listener until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener, errs io.Writer) error {
	server := &http.Server{
		Handler: s.Handler(), ReadHeaderTimeout: clientTimeout, WriteTimeout: clientTimeout, IdleTimeout: 4 * clientTimeout, MaxHeaderBytes: 64 << 10,
		DisableGeneralOptionsHandler: true, ErrorLog: log.New(errs, "jobsum: ", 0),
	}
	if certificate := s.config.Certificate; certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*certificate}})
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
