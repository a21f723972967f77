package server

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/view/portal"
)

// ParseAddress reads HOST:PORT, :PORT or PORT, and returns it for [net.Listen]. With no host it is
// loopback. Without TLS it refuses any other, and looks up no name.
func ParseAddress(text string, hasTLS bool) (string, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = "", text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("not an address; write one such as 127.0.0.1:9477")
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if address, err := netip.ParseAddr(host); !hasTLS && (err != nil || !address.IsLoopback()) {
		return "", errors.New("only a loopback address is served without TLS; give --tls-cert and --tls-key, or listen on 127.0.0.1 and reach it with ssh -L")
	}
	return net.JoinHostPort(host, port), nil
}

// ParseBaseURL reads the URL at which a proxy offers the server, or only its path. The path that it returns has no slash at its end.
func ParseBaseURL(text string) (url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(text))
	isWhole := err == nil && base.Host != "" && (base.Scheme == "http" || base.Scheme == "https")
	isPath := err == nil && base.Host+base.Scheme == "" && strings.HasPrefix(base.Path, "/")
	if !isWhole && !isPath || base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return url.URL{}, errors.New("write a URL such as https://portal.example.org/jobmon, or only its path, such as /jobmon")
	}
	return url.URL{Scheme: base.Scheme, Host: base.Host, Path: strings.TrimSuffix(path.Clean("/"+base.Path), "/")}, nil
}

// URL returns the list of jobs, with the token, for a server that listens at an address.
func (s *Server) URL(address net.Addr) string {
	base := s.config.BaseURL
	if base.Host == "" {
		base.Scheme, base.Host = "http", address.String()
		if certificate := s.config.Certificate; certificate != nil {
			host, port, _ := net.SplitHostPort(base.Host)
			if certificate.Leaf.VerifyHostname(host) != nil { // a browser needs a name that the certificate has
				host, _ = os.Hostname()
				for _, name := range slices.Backward(certificate.Leaf.DNSNames) {
					if !strings.HasPrefix(name, "*") {
						host = name
					}
				}
			}
			base.Scheme, base.Host = "https", net.JoinHostPort(host, port)
		}
	}
	return portal.Site{Root: base.String() + "/", Token: s.config.Token}.URL("", nil)
}

func (s *Server) site(r *http.Request) portal.Site { return s.siteAt(r.URL.EscapedPath()) }

// siteAt is for a page at a path. With no base URL its links are relative, so they work through any tunnel.
func (s *Server) siteAt(path string) portal.Site {
	root := cmp.Or(strings.Repeat("../", max(strings.Count(path, "/")-1, 0)), "./")
	if base := s.config.BaseURL; base.Path != "" {
		root = base.EscapedPath() + "/"
	}
	return portal.Site{Root: root, Token: s.config.Token, Dir: s.config.Dir.Path(), Priced: s.config.Settings.Rates.Charges(), Zone: time.Local}
}

// underBase takes the base URL's path off a request, unless the proxy has done so.
func underBase(base url.URL, routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isRoute := func(r *http.Request) bool { _, pattern := routes.Handler(r); return pattern != "/" }
		if rest, has := strings.CutPrefix(r.URL.Path+"/", base.Path+"/"); has && base.Path != "" {
			inner := r.Clone(r.Context())
			inner.URL.Path = "/" + strings.TrimSuffix(rest, "/")
			inner.URL.RawPath = strings.TrimPrefix(r.URL.RawPath, base.EscapedPath())
			if isRoute(inner) || !isRoute(r) { // the base may be /jobs
				r = inner
			}
		}
		routes.ServeHTTP(w, r)
	})
}
