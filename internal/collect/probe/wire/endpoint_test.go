package wire

import (
	"strings"
	"testing"
)

func TestEndpoints(t *testing.T) {
	for text, want := range map[string]struct {
		public           string
		secret, loopback bool
	}{
		"localhost:8000":                   {"http://localhost:8000/metrics", false, true},
		":8000":                            {"http://localhost:8000/metrics", false, true},
		"http://127.0.0.2:1/m#part":        {"http://127.0.0.2:1/m", false, true},
		"http://0.0.0.0:8000/metrics":      {"http://0.0.0.0:8000/metrics", false, true},
		"https://ada:pw@[::1]:1/a%2Fb":     {"https://[::1]:1/a%2Fb", true, true},
		"n2:8000/metrics?token=pw":         {"http://n2:8000/metrics", true, false},
		"http://localhost.example.org/app": {"http://localhost.example.org/app", false, false},
	} {
		e, err := ParseEndpoint(text)
		if err != nil || e.Public() != want.public || e.HasSecret() != want.secret || e.IsLoopback() != want.loopback {
			t.Errorf("%s: %s, secret %v, loopback %v, %v", text, e.Public(), e.HasSecret(), e.IsLoopback(), err)
		}
	}
	for _, text := range []string{"", "ftp://ada:pw@n1", "http://ada:pw@n1:port", "http:///pw"} {
		if _, err := ParseEndpoint(text); err == nil || strings.Contains(err.Error(), "pw") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzParseEndpoint(f *testing.F) {
	for _, seed := range []string{"localhost:8000", "https://a:b@[::1]:1/m?t=1#f", "://", "a@b@c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := ParseEndpoint(text)
		if err != nil {
			return
		}
		if public := Endpoint(e.Public()).URL(); public.User != nil || public.RawQuery != "" || public.Host != e.URL().Host {
			t.Fatalf("%q is shown as %q", e, e.Public())
		}
	})
}
