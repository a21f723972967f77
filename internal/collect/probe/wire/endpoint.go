package wire

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
)

// Endpoint is the URL of a Prometheus endpoint, as ParseEndpoint returns it, or
// empty. It may hold a password or a token.
type Endpoint string

// Endpoints are the flags that name what to scrape.
type Endpoints struct {
	Scrape      Endpoint `json:"scrape,omitempty"`
	ScrapeMatch []string `json:"scrape_match,omitempty"`
	DCGM        Endpoint `json:"dcgm,omitempty"`
}

// Or returns e, with other's where it has none.
func (e Endpoints) Or(other Endpoints) Endpoints {
	if e.Scrape == "" {
		e.Scrape, e.ScrapeMatch = other.Scrape, other.ScrapeMatch
	}
	e.DCGM = cmp.Or(e.DCGM, other.DCGM)
	return e
}

// ProbeOptions is what a command asks an already running logger to probe.
type ProbeOptions struct {
	Endpoints
	Mask gpumask.Mask `json:"mask,omitzero"`
}

// ParseEndpoint parses a URL, and adds the scheme and the path if they are missing. Its errors do not
// quote the text, which may hold a secret.
func ParseEndpoint(text string) (Endpoint, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return "", errors.New("write a URL such as http://localhost:8000/metrics")
	}
	if u.Hostname() == "" {
		u.Host = "localhost" + u.Host
	}
	if u.Path == "" {
		u.Path = "/metrics"
	}
	u.Fragment = ""
	if _, err := url.Parse(u.String()); err != nil {
		return "", errors.New("its host name is not valid")
	}
	return Endpoint(u.String()), nil
}

// URL returns the endpoint with its credentials.
func (e Endpoint) URL() *url.URL {
	if u, err := url.Parse(string(e)); err == nil {
		return u
	}
	return &url.URL{}
}

// Public returns the URL without its credentials and its query.
func (e Endpoint) Public() string {
	u := e.URL()
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
}

// HasSecret reports whether the URL holds more than its public part.
func (e Endpoint) HasSecret() bool { return e.Public() != string(e) }

// IsLoopback reports whether the URL means a different server on each node.
func (e Endpoint) IsLoopback() bool {
	host := strings.ToLower(e.URL().Hostname())
	address, _ := netip.ParseAddr(host) // a name is neither of these
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || address.IsLoopback() || address.IsUnspecified()
}
