package scrape

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/jobmon/jobmon/schema"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// serveText gives each request the next text, and the last one from then on.
func serveText(t *testing.T, texts ...string) string {
	var asked atomic.Int64
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, texts[min(int(asked.Add(1)), len(texts))-1])
	})
}

func scraper(t *testing.T, url string, match ...string) *Scraper {
	t.Helper()
	s, err := New(Config{URL: url, Match: match})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func read(t *testing.T, s *Scraper) ([]schema.ScrapedSeries, string) {
	t.Helper()
	series, note, err := s.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return series, note
}

func brief(series []schema.ScrapedSeries) string {
	var words []string
	for _, s := range series {
		if s.Value != nil {
			words = append(words, fmt.Sprintf("%s %s %v", s.Type, s.Name, *s.Value))
		} else {
			words = append(words, fmt.Sprintf("%s %s %v %v %v", s.Type, s.Name, *s.Count, s.Bounds, s.Buckets))
		}
	}
	return strings.Join(words, "; ")
}

func TestARealClientsEndpoint(t *testing.T) {
	registry := prometheus.NewRegistry()
	with := promauto.With(registry)
	with.NewCounterVec(prometheus.CounterOpts{Name: "app:tokens_total"}, []string{"model"}).WithLabelValues("a \"b\"\n").Add(42)
	with.NewGauge(prometheus.GaugeOpts{Name: "app:running"}).Set(-1.5)
	with.NewGauge(prometheus.GaugeOpts{Name: "app:nan"}).Set(math.NaN())
	with.NewGauge(prometheus.GaugeOpts{Name: "app:inf"}).Set(math.Inf(1))
	with.NewGauge(prometheus.GaugeOpts{Name: "other"}).Set(1)
	histogram := with.NewHistogram(prometheus.HistogramOpts{Name: "app:latency_seconds", Buckets: []float64{0.5, 1}})
	summary := with.NewSummary(prometheus.SummaryOpts{Name: "app:size_bytes", Objectives: map[float64]float64{0.5: 0.05}})
	for _, x := range []float64{0.25, 0.75, 5} {
		histogram.Observe(x)
		summary.Observe(x)
	}
	mux := http.NewServeMux() // which redirects /metrics to /metrics/
	mux.Handle("/metrics/", promhttp.HandlerFor(registry, promhttp.HandlerOpts{EnableOpenMetrics: true}))

	got, note := read(t, scraper(t, strings.TrimPrefix(serve(t, mux.ServeHTTP), "http://"), "app:*"))
	want := []schema.ScrapedSeries{
		{Name: "app:latency_seconds", Type: "histogram", Count: new(3.0), Sum: new(6.0), Bounds: []float64{0.5, 1}, Buckets: []float64{1, 2}},
		{Name: "app:running", Type: "gauge", Value: new(-1.5)},
		{Name: "app:size_bytes", Type: "histogram", Count: new(3.0), Sum: new(6.0)},
		{Name: "app:tokens_total", Type: "counter", Labels: map[string]string{"model": "a \"b\"\n"}, Value: new(42.0)},
	}
	if diff := cmp.Diff(want, got); diff != "" || note != "" {
		t.Errorf("note %q, and (-want +got):\n%s", note, diff)
	}
}

func expositions() []struct{ name, text, match, want string } {
	const histogram = "h_bucket{le=\"+Inf\"} 3.0\nh_bucket{le=\"2\"} 2.0\nh_bucket{le=\"1\"} 1.0\nh_sum 4\nh_count 3.0\n"
	const h = "histogram h 3 [1 2] [1 2]"
	return []struct{ name, text, match, want string }{
		{"untyped", "a 1\nb_total 2\nthread_count 3\n", "", "gauge a 1; counter b_total 2; gauge thread_count 3"},
		{"an untyped histogram, out of order", histogram, "", h},
		{"an untyped summary", "s_sum 2\ns_count 1\n", "", "histogram s 1 [] []"},
		{"creation times", "a_total 1\na_created 1e9\n" + histogram + "h_created 1e9\nthreads_created 7\n", "", "counter a_total 1; " + h + "; gauge threads_created 7"},
		{"CRLF and no last newline", "# TYPE a counter\r\n\r\na 1 1700000000000\r\nb 2", "", "counter a 1; gauge b 2"},
		{"repeated and late types", "a 1\n# TYPE a counter\n# TYPE a counter\na 2\n", "", "counter a 1"},
		{"OpenMetrics", "# TYPE a counter\na_total 1\n# TYPE b info\nb_info 1\n# EOF\n", "", "counter a_total 1; gauge b_info 1"},
		{"a quoted name", "# TYPE \"a.b/c\" counter\n{\"a.b/c\"} 1\nd 2\n", "a*", "counter a.b/c 1"},
		{"a gauge histogram", "# TYPE h gaugehistogram\n" + histogram, "", ""},
		{"counts that are not numbers", "s_sum 1\ns_count NaN\nh_bucket{le=\"+Inf\"} NaN\nh_count NaN\n", "", ""},
		{"a part asks for the whole", "# TYPE h histogram\n" + histogram + "g 1\n", "h_count", h},
		{"a gauge has no parts", "g 1\ng_count 2\n", "g_count", "gauge g_count 2"},
		{"several patterns", "ab 1\nbc 2\ncd 3\n", "a*, *d", "gauge ab 1; gauge cd 3"},
	}
}

func TestExpositions(t *testing.T) {
	for _, c := range expositions() {
		if got, _ := read(t, scraper(t, serveText(t, c.text), strings.Split(c.match, ",")...)); brief(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, brief(got), c.want)
		}
	}
	if _, note := read(t, scraper(t, serveText(t, "a 1\n"), "b")); note != "no metric matches --scrape-match" {
		t.Errorf("note = %q", note)
	}
}

func lines(format string, from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func TestSeriesKeepTheirPlacesPastTheLimits(t *testing.T) {
	for format, want := range map[string]int{
		`a{id="%05d"} 1`: maxSeriesPerName + 1,
		`a%05d 1`:        maxSeries,
		`a%05d{text="` + strings.Repeat("<", 500) + `"} 1`: 83 + 1, // JSON spells each < in 6 bytes
	} {
		const first = "A 1\n"
		s := scraper(t, serveText(t, first+lines(format, 1000, 3000), first+lines(format, 0, 3000)))
		before, note := read(t, s)
		after, noteAfter := read(t, s)
		line, _ := json.Marshal(before)
		if len(before) != want || before[0].Name != "A" || len(line) > maxLoggedBytes {
			t.Errorf("%.20s: %d series in %d bytes, want %d", format, len(before), len(line), want)
		}
		if !cmp.Equal(before, after) || note != noteAfter || !strings.Contains(note, "left out") {
			t.Errorf("%.20s: the choice changed; notes %q and %q", format, note, noteAfter)
		}
	}
}

func TestAFilterMakesALargeEndpointReadable(t *testing.T) {
	url := serveText(t, lines("noise%d 1", 0, 2*maxParsedLines)+"wanted 5\n")
	if _, _, err := scraper(t, url).Read(t.Context()); err == nil || !strings.Contains(err.Error(), "--scrape-match") {
		t.Errorf("without a filter: %v", err)
	}
	if got, _ := read(t, scraper(t, url, "wanted")); brief(got) != "gauge wanted 5" {
		t.Errorf("with one: %s", brief(got))
	}
}

func TestErrorsNameTheCauseAndNoSecret(t *testing.T) {
	status := func(code int) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
	}
	redirect := func(to string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		})
	}
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	endless := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for comment := []byte(strings.Repeat("#", 4000) + "\n"); ; {
			if _, err := w.Write(comment); err != nil {
				return
			}
		}
	})
	cutShort := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "a_total 12")
	})
	for url, want := range map[string]string{
		status(503):                            "not up (HTTP 503)",
		cutShort:                               "not up (it hung up)",
		status(404):                            "answers HTTP 404 Not Found",
		redirect(elsewhere):                    "redirects to another host",
		redirect("/again"):                     "redirects too often",
		redirect("/%zz?secret"):                "not a URL",
		serveText(t, "<html>secret</html>"):    "does not send Prometheus text (invalid metric name)",
		serveText(t, "a secret"):               "does not send Prometheus text (expected float as value)",
		serveText(t, strings.Repeat("a", 1e5)): "a line of over 64 KiB",
		endless:                                "sends over 32 MiB",
	} {
		// Not Read, whose timeout a loaded machine could outlast.
		e, _ := newEndpoint(strings.Replace(url, "//", "//me:secret@", 1) + "/secret?token=secret")
		_, err := e.get(t.Context(), nil)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "secret") || errors.Is(err, ErrNotUp) != strings.HasPrefix(want, "not up") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEndpointThatIsNotUp(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	_, _, err := scraper(t, server.URL+"/metrics?token=secret").Read(t.Context())
	if want := server.Listener.Addr().String() + ": not up (connection refused)"; !errors.Is(err, ErrNotUp) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 20e6)
	defer cancel()
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if _, _, err := scraper(t, silent).Read(ctx); !errors.Is(err, ErrNotUp) {
		t.Errorf("a silent server: %v", err)
	}
}

func TestCredentialsAreSentAndNoProxyIsUsed(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "secret" {
			_, _ = io.WriteString(w, "a 1\n")
		}
	})
	s := scraper(t, strings.Replace(url, "//", "//me:secret@", 1))
	if got, _ := read(t, s); len(got) != 1 {
		t.Error("the password did not arrive")
	}
	// Go would use no proxy for a loopback address anyway, so a request cannot show this.
	if s.endpoint.client.Transport.(*http.Transport).Proxy != nil {
		t.Error("the transport has a proxy")
	}
}

func TestBadConfigurations(t *testing.T) {
	for _, c := range []Config{{}, {URL: "ftp://secret/"}, {URL: "http://me:secret@host:port/"}, {URL: "host", Match: []string{"vllm.*"}}} {
		if _, err := New(c); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func FuzzExposition(f *testing.F) {
	for _, c := range expositions() {
		f.Add(c.text)
	}
	f.Add(exporterText)
	f.Fuzz(func(t *testing.T, text string) {
		sifted, err := filterLines(strings.NewReader(text), nil)
		if err != nil {
			return
		}
		families, err := parse(sifted)
		if err != nil {
			return
		}
		series, _ := new(quota).choose(seriesOf(families, nil))
		if _, err := json.Marshal([]any{series, workOf(families)}); err != nil {
			t.Error(err)
		}
		for _, s := range series {
			if len(s.Bounds) != len(s.Buckets) || !slices.IsSorted(s.Bounds) {
				t.Errorf("malformed: %+v", s)
			}
		}
	})
}
