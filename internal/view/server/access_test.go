package server

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/jobmon/jobmon/internal/view/portal"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestEveryRouteNeedsTheTokenALoopbackNameAndARead(t *testing.T) {
	s := newSite(t)
	s.add(".", running("7"))
	query := "?token=" + url.QueryEscape(token)
	for _, path := range []string{"/", "/runs", "/jobs/7", "/api/jobs", "/api/usage", "/api/advise", "/api/jobs/7/summary", "/api/jobs/7/series", "/metrics"} {
		for _, c := range []struct {
			method, host, query, header string
			status                      int
		}{
			{"GET", "127.0.0.1:1", query, "", 200},
			{"HEAD", "[::1]:1", query, "", 200},
			{"GET", "localhost", "", "Authorization: bearer " + token, 200},
			{"GET", "localhost", "", "", 401},
			{"GET", "localhost", "?token=", "Authorization: Bearer ", 401},
			{"GET", "localhost", query + "x", "Authorization: Bearer " + token[1:], 401},
			{"GET", "localhost", "", "Cookie: token=" + token, 401},
			{"GET", "localhost.example", query, "", 403},
			{"POST", "localhost", query, "", 405},
			{"DELETE", "localhost", query, "", 405},
		} {
			r := httptest.NewRequest(c.method, "http://"+c.host+path+c.query, nil) // it goes to the handler, and to no socket
			if name, value, given := strings.Cut(c.header, ": "); given {
				r.Header.Set(name, value)
			}
			w := s.do(r)
			if w.Code != c.status || w.Header().Get("Set-Cookie") != "" || w.Header().Get("Referrer-Policy") != "no-referrer" {
				t.Errorf("%s %+v: status %d, headers %v", path, c, w.Code, w.Header())
			}
			if body := w.Body.String(); c.status != http.StatusOK && (strings.Contains(body, "user1") || strings.Contains(body, "s3cret")) {
				t.Errorf("%s %+v: the refusal says %q", path, c, body)
			}
		}
	}
}

func TestNothingOutsideTheDirectoryIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		outside := running("9")
		outside.JobName = "private"
		s.add("../outside", outside)
		s.add("linked-log", running("9"))
		s.add("fifo", running("8"))
		rig.Must(t, os.Remove(filepath.Join(s.dir, "linked-log/psutil_9_n001.log")))
		rig.Must(t, os.Remove(filepath.Join(s.dir, "fifo/psutil_8_n001.log")))
		rig.Must(t, syscall.Mkfifo(filepath.Join(s.dir, "fifo/psutil_8_n001.log"), 0o644))
		for link, target := range map[string]string{
			"linked-dir":                   "../outside",
			"psutil_9.manifest.json":       filepath.Join(s.dir, "../outside/psutil_9.manifest.json"),
			"linked-log/psutil_9_n001.log": "../../outside/psutil_9_n001.log",
		} {
			rig.Must(t, os.Symlink(target, filepath.Join(s.dir, link)))
		}
		all := s.get("/", 200) + s.get("/api/jobs", 200) + s.get("/metrics", 200) + s.get("/api/jobs/8/series", 200) +
			s.get("/jobs/9?dir=linked-log", 500) + s.get("/api/jobs/9/summary?dir=linked-log", 500) + s.get("/api/jobs/9/series?dir=linked-log", 200) +
			s.get("/jobs/9?dir=.", 500) + s.get("/jobs/9?dir=linked-dir", 404) + s.get("/jobs/9?dir=../outside", 404) +
			s.get("/jobs/..%2Foutside%2Fpsutil_9_n001.log", 404) + s.get("/linked-log/psutil_9.manifest.json", 404)
		if strings.Contains(all, "private") || strings.Contains(all, "cpu_pct_sum") || strings.Contains(all, "cpus_busy") {
			t.Errorf("something outside was served:\n%s", all)
		}
		wantIn(t, all, "jobmon_unreadable_files 3", "not an ordinary file")
		if len(s.notes) != 3 {
			t.Errorf("told %q, want each of three files once", s.notes)
		}
	})
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"9477": "127.0.0.1:9477", ":0": "127.0.0.1:0", "localhost:80": "127.0.0.1:80", "[::1]:1": "[::1]:1", "127.0.0.2:1": "127.0.0.2:1",
		"0.0.0.0:1": "only a loopback", "[::]:1": "only a loopback", "login.example:1": "only a loopback",
		"": "not an address", "127.0.0.1": "not an address", ":65536": "not an address",
	} {
		address, err := ParseAddress(text, false)
		if got := address; err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestTokenFiles(t *testing.T) {
	for text, want := range map[string]string{
		"abc": "abc", "\ufeffabc\r\n": "abc", "\xff\xfea\x00b\x00\r\x00\n\x00": "ab",
		" \n": "", "a b": "", "a\nb": "", "é": "", strings.Repeat("a", 2000): "",
	} {
		dir := t.TempDir()
		rig.WriteFiles(t, dir, map[string]string{"token": text})
		if got, _, err := ReadToken(filepath.Join(dir, "token")); got != want || (err != nil) != (want == "") {
			t.Errorf("%.20q: %q, %v", text, got, err)
		}
	}
}

func FuzzOnlyLoopbackAddressesAreAccepted(f *testing.F) {
	for _, text := range []string{"127.0.0.1:1", "[::ffff:127.0.0.1]:0", "0.0.0.0:1", "[::]:1", "192.0.2.1:1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseAddress(text, false); err == nil && !netip.MustParseAddrPort(address).Addr().IsLoopback() {
			t.Errorf("accepted %v", address)
		}
	})
}

// A token that is accepted from a file must work as a browser and as Prometheus send it, and no near miss may.
func FuzzAnAcceptedTokenOpensTheServer(f *testing.F) {
	for _, text := range []string{"abc\n", "a+b/c==", "a&b=c#d%20", "a\x01b", "a\x7f", "a\nb"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		token, err := parseToken(text)
		if err != nil {
			return
		}
		handler := Config{Token: token}.guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		for given, want := range map[string]int{token: 200, token + "x": 401, token[1:]: 401} {
			link := portal.Site{Token: given}.URL("", nil)
			for _, head := range []string{"GET /" + link + " HTTP/1.1", "GET / HTTP/1.1\r\nAuthorization: Bearer " + given} {
				r, err := http.ReadRequest(bufio.NewReader(strings.NewReader(head + "\r\nHost: localhost\r\n\r\n")))
				if err != nil {
					t.Fatalf("the token %q was accepted, but cannot be sent: %v", token, err)
				}
				w := httptest.NewRecorder()
				if handler.ServeHTTP(w, r); w.Code != want {
					t.Errorf("with the token %q, %q gets status %d, want %d", token, head, w.Code, want)
				}
			}
		}
	})
}
