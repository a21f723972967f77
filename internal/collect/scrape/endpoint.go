package scrape

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	dto "github.com/prometheus/client_model/go"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
)

// ErrNotUp is the error of an endpoint that does not answer, as is normal while
// its application starts and after it ends.
var ErrNotUp = errors.New("not up")

const (
	timeout      = 4 * time.Second // less than the time between scrapes
	maxRedirects = 3
)

type endpoint struct {
	url    *url.URL
	client *http.Client
}

// newEndpoint's errors do not quote address, which may hold a password or token.
func newEndpoint(address string) (endpoint, error) {
	full, err := wire.ParseEndpoint(address)
	if err != nil {
		return endpoint{}, err
	}
	// This transport has no proxy: a job's http_proxy is for the outside world.
	// It keeps no connection, since uvicorn closes one after the same 5 s that we wait.
	transport := &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10}
	return endpoint{url: full.URL(), client: &http.Client{Transport: transport, CheckRedirect: stayOnHost}}, nil
}

// stayOnHost allows redirects within one server, such as from /metrics to /metrics/.
func stayOnHost(next *http.Request, before []*http.Request) error {
	if first := before[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return errors.New("redirects to another host, port or scheme; give the final URL")
	}
	if len(before) > maxRedirects {
		return errors.New("redirects too often; give the final URL")
	}
	return nil
}

func (e endpoint) read(ctx context.Context, f filter) (map[string]*dto.MetricFamily, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	families, err := e.get(ctx, f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.url.Host, err)
	}
	return families, nil
}

func (e endpoint) get(ctx context.Context, f filter) (map[string]*dto.MetricFamily, error) {
	header := http.Header{"Accept": {"text/plain;version=0.0.4"}, "User-Agent": {"jobmon"}}
	response, err := e.client.Do((&http.Request{Method: http.MethodGet, URL: e.url, Header: header}).WithContext(ctx))
	if err != nil {
		return nil, stableError(err)
	}
	defer response.Body.Close()
	switch code := response.StatusCode; code {
	case http.StatusOK:
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return nil, fmt.Errorf("%w (HTTP %d)", ErrNotUp, code)
	default:
		return nil, fmt.Errorf("answers HTTP %d %s; check the URL", code, http.StatusText(code))
	}
	text, err := filterLines(response.Body, f)
	if err != nil {
		return nil, stableError(err)
	}
	return parse(text)
}

// stableError removes the URL from an error, and the local port, which differs each time.
func stableError(err error) error {
	for _, absent := range []error{syscall.ECONNREFUSED, syscall.EHOSTUNREACH} {
		if errors.Is(err, absent) {
			return fmt.Errorf("%w (%w)", ErrNotUp, absent)
		}
	}
	for _, hungUp := range []error{syscall.ECONNRESET, syscall.EPIPE, io.EOF, io.ErrUnexpectedEOF} {
		if errors.Is(err, hungUp) {
			return fmt.Errorf("%w (it hung up)", ErrNotUp)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) { // a server may listen long before it answers
		return fmt.Errorf("%w (no answer in time)", ErrNotUp)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return errors.New("no such host; check the URL")
		}
		return errors.New("the host's name cannot be looked up")
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return operation.Err
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		if strings.Contains(request.Err.Error(), "Location header") { // which it would quote
			return errors.New("redirects to something that is not a URL")
		}
		return request.Err
	}
	return err
}
