package server

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jobmon/jobmon/internal/logfile"
)

const maxTokenBytes = 1024

// NewToken returns a token of 128 random bits.
func NewToken() string { return rand.Text() }

// ReadToken reads a token's file, and reports whether every user can read it too.
func ReadToken(path string) (token string, exposed bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", false, logfile.FileError(path, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTokenBytes+1))
	if err == nil {
		token, err = parseToken(string(text))
	}
	if err != nil {
		return "", false, logfile.FileError(path, err)
	}
	info, err := file.Stat()
	return token, err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o004 != 0, nil
}

func parseToken(text string) (string, error) {
	token := strings.TrimSpace(text)
	switch {
	case token == "":
		return "", errors.New("the file is empty")
	case len(text) > maxTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", fmt.Errorf("a token is one word of ASCII, of up to %d bytes", maxTokenBytes)
	}
	return token, nil
}

// guard allows only read requests that use one of the server's names and have the token.
//
// The token is never put in a cookie: a browser sends localhost's cookies to
// every port, and any user of a login node can listen on one.
func (c Config) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer") // a page's URL holds the token
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Content-Security-Policy", "frame-ancestors 'none'") // each page states the rest
		switch {
		case !c.answersTo(r.Host):
			http.Error(w, "this server answers only to localhost, loopback addresses and the host in --base-url", http.StatusForbidden)
		case !hasToken(r, c.Token):
			header.Set("WWW-Authenticate", `Bearer realm="jobsum"`)
			http.Error(w, "the token is missing or wrong; open the URL that jobsum serve printed, or send Authorization: Bearer TOKEN", http.StatusUnauthorized)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "this server is read-only", http.StatusMethodNotAllowed)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo refuses a site that has made its own name resolve to loopback. Under TLS the browser
// does that, by the certificate. The port is not checked, since a tunnel may change it.
func (c Config) answersTo(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	host = strings.TrimSuffix(strings.Trim(host, "[]"), ".")
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost") ||
		c.Certificate != nil || host != "" && strings.EqualFold(host, c.BaseURL.Hostname())
}

func hasToken(r *http.Request, token string) bool {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && same(strings.TrimSpace(bearer), token) || same(r.URL.Query().Get("token"), token)
}

// same compares hashes, so that its running time does not reveal the token's length either.
func same(given, token string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && given != ""
}
