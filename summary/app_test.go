package summary

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

type scraped = schema.ScrapedSeries

func appValue(kind, name string, value float64) scraped {
	return scraped{Name: name, Type: kind, Value: &value}
}

func appTokens(value float64) scraped { return appValue("counter", "tokens_total", value) }

// appHistogram has the bounds 1, 2 and 4.
func appHistogram(name string, count, sum float64, buckets ...float64) scraped {
	id := schema.SeriesIdentity{Name: name, Type: "histogram"}
	return scraped{SeriesIdentity: id, Count: &count, Sum: &sum, Bounds: []float64{1, 2, 4}[:len(buckets)], Buckets: buckets}
}

func appRequests(count float64) scraped {
	return appHistogram("vllm:time_to_first_token_seconds", count, count)
}

func appLabelled(s scraped, engine string) scraped {
	s.Labels = map[string]string{"engine": engine}
	return s
}

// foldApp takes scrapes 5 s apart; a nil one begins a segment.
func foldApp(o Options, scrapes [][]scraped) *appFold {
	var a appFold
	for i, series := range scrapes {
		if series == nil {
			a.newSegment()
		} else {
			a.add(&schema.Scrape{T: 1000 + 5*float64(i), Series: series}, &o)
		}
		a.result("n1") // which must change nothing
	}
	return &a
}

// appValues gives the JSON of each metric's values, without quotes, by name.
func appValues(t *testing.T, metrics []schema.AppMetric) map[string]string {
	values := map[string]string{}
	for _, m := range metrics {
		text, err := json.Marshal(m)
		if err != nil || m.Hostname != "n1" {
			t.Fatalf("%+v: %v", m, err)
		}
		_, rest, _ := strings.Cut(strings.NewReplacer(`"`, "", "}", "").Replace(string(text)), "type:"+m.Type+",")
		values[m.Name] += rest
	}
	return values
}

func TestWarmUp(t *testing.T) {
	const ttft = "vllm:time_to_first_token_seconds"
	r, tokens, h := appRequests, appTokens, appHistogram
	queue := func(value float64) scraped { return appValue("gauge", "queue", value) }
	usual := [][]scraped{{r(0), tokens(0)}, {r(1), tokens(10)}, {r(3), tokens(30)}, {r(9), tokens(110)}}
	type want = map[string]string
	for name, c := range map[string]struct {
		options Options
		scrapes [][]scraped
		want    want
		note    string
	}{
		"the slow first request is left out": {
			scrapes: [][]scraped{{h(ttft, 0, 0, 0, 0, 0)}, {h(ttft, 1, 30, 0, 0, 0)}, {h(ttft, 101, 170, 40, 90, 100)}},
			want:    want{ttft: "rate_per_sec:20,count:100,mean:1.4,p50:1.2,p95:3,p99:3.8"},
		},
		"counters count from the baseline":   {scrapes: usual, want: want{"tokens_total": "total:100,rate_per_sec:10"}},
		"a longer warm-up":                   {Options{WarmupSkip: new(2.0)}, usual, want{"tokens_total": "total:80,rate_per_sec:16"}, ""},
		"no warm-up":                         {Options{WarmupSkip: new(0.0)}, usual[:2], want{"tokens_total": "total:10,rate_per_sec:2"}, ""},
		"another trigger":                    {Options{WarmupCounter: "tokens", WarmupSkip: new(25.0)}, usual, want{"tokens_total": "total:80,rate_per_sec:16"}, ""},
		"a trigger that is never there":      {Options{WarmupCounter: "typo"}, usual[:2], want{"tokens_total": "total:10,rate_per_sec:2"}, `"typo" was never scraped`},
		"a baseline alone":                   {scrapes: usual[:2], want: want{"tokens_total": "", ttft: ""}, note: "--warmup-skip 0 counts"},
		"one scrape":                         {scrapes: [][]scraped{{tokens(7)}}, want: want{"tokens_total": ""}, note: "no scrape of them came after"},
		"an endpoint that is empty at first": {scrapes: [][]scraped{{}, {tokens(100)}}, want: want{"tokens_total": "total:100,rate_per_sec:20"}},
		"an idle application":                {scrapes: append(usual[:2:2], usual[1]), want: want{"tokens_total": "total:0,rate_per_sec:0"}},
		"the trigger spelled with an underscore": {
			scrapes: [][]scraped{{h("vllm_time_to_first_token_seconds", 0, 0), tokens(0)}, {h("vllm_time_to_first_token_seconds", 1, 0), tokens(10)}, {tokens(15)}},
			want:    want{"tokens_total": "total:5,rate_per_sec:1"},
		},
		"the rise is since we began watching": {
			scrapes: [][]scraped{{r(50), tokens(500)}, {r(50), tokens(505)}, {r(51), tokens(510)}, {r(52), tokens(520)}},
			want:    want{"tokens_total": "total:10,rate_per_sec:2"},
		},
		"the trigger is summed over its labels": {
			options: Options{WarmupSkip: new(2.0)},
			scrapes: [][]scraped{{appLabelled(r(0), "0"), tokens(0)}, {appLabelled(r(1), "0"), appLabelled(r(1), "1"), tokens(10)}, {tokens(15)}},
			want:    want{"tokens_total": "total:5,rate_per_sec:1"},
		},
		"a trigger that appears with the first request": {
			scrapes: [][]scraped{{tokens(0)}, {tokens(5)}, {r(1), tokens(10)}, {r(2), tokens(30)}},
			want:    want{"tokens_total": "total:20,rate_per_sec:4", ttft: "rate_per_sec:0.2,count:1,mean:1"},
		},
		"gauges pass through, and may fall": {
			scrapes: [][]scraped{{r(0), queue(8)}, {r(1), queue(2)}, {r(2), queue(4)}},
			want:    want{"queue": "mean:4,last:4,peak:8"},
		},
		"a trigger that never rises enough": {
			scrapes: [][]scraped{{r(0), tokens(0), queue(-1)}, {r(0), tokens(5), queue(-1)}},
			want:    want{"tokens_total": "", ttft: "", "queue": "mean:-1,last:-1,peak:-1"}, note: "rose by less than 1",
		},
		"a restart keeps the count and warms up again": {
			scrapes: append(usual[:4:4], []scraped{r(0), tokens(0)}, []scraped{r(1), tokens(7)}, []scraped{r(3), tokens(57)}),
			want:    want{"tokens_total": "total:150,rate_per_sec:10"}, note: "restarted once",
		},
		"a restart that is seen after its first request": {
			scrapes: append(usual[:4:4], []scraped{r(1), tokens(7)}, []scraped{r(3), tokens(57)}),
			want:    want{"tokens_total": "total:150,rate_per_sec:10"}, note: "restarted once",
		},
		"any counter's fall is a restart": {
			scrapes: append(usual[:4:4], []scraped{r(10), tokens(7)}, []scraped{r(11), tokens(20)}, []scraped{r(12), tokens(70)}),
			want:    want{"tokens_total": "total:150,rate_per_sec:10"}, note: "restarted once",
		},
		"a series that returns after a restart is not another": {
			scrapes: [][]scraped{{tokens(5), h("h", 10, 10)}, {tokens(5), h("h", 20, 20)}, {tokens(0)}, {tokens(5), h("h", 5, 20)}},
			want:    want{"h": "rate_per_sec:1.5,count:15,mean:2"}, note: "restarted once",
		},
		"a falling sum is no restart": {
			scrapes: [][]scraped{{h("h", 0, 0)}, {h("h", 5, -10)}},
			want:    want{"h": "rate_per_sec:1,count:5,mean:-2"},
		},
		"changed bounds drop that histogram alone": {
			scrapes: [][]scraped{{h("a", 9, 9, 9), h("b", 0, 0, 0), tokens(0)}, {h("a", 1, 1, 1, 1), h("b", 5, 4, 5), tokens(5)}},
			want:    want{"a": "", "b": "rate_per_sec:1,count:5,mean:0.8,p50:0.5,p95:0.95,p99:0.99", "tokens_total": "total:5,rate_per_sec:1"},
			note:    `histogram "a" is left out: its bucket bounds changed`,
		},
		"one that appears later counts from zero": {
			scrapes: [][]scraped{{r(0)}, {r(1)}, {r(2)}, {r(3), h("h", 10, 90, 0, 5), tokens(20)}},
			want:    want{"h": "rate_per_sec:1,count:10,mean:9,p50:2,p95:2,p99:2", "tokens_total": "total:20,rate_per_sec:2"},
		},
		"with no trigger the first reading is the baseline": {
			scrapes: [][]scraped{{tokens(100)}, {}, {tokens(130), tokens(0)}},
			want:    want{"tokens_total": "total:30,rate_per_sec:3"},
		},
		"segments add up without their gap": {
			scrapes: append(usual[:4:4], nil, []scraped{r(20), tokens(900)}, []scraped{r(21), tokens(950)}, []scraped{r(22), tokens(1000)}),
			want:    want{"tokens_total": "total:150,rate_per_sec:10"},
		},
		"an overflow is absent": {
			scrapes: [][]scraped{{tokens(-math.MaxFloat64)}, {tokens(math.MaxFloat64)}},
			want:    want{"tokens_total": ""},
		},
	} {
		metrics, notes := foldApp(c.options, c.scrapes).result("n1")
		got := appValues(t, metrics)
		for metric, want := range c.want {
			if got[metric] != want {
				t.Errorf("%s: %s has %q, want %q", name, metric, got[metric], want)
			}
		}
		if len(notes) != min(len(c.note), 1) || !strings.Contains(fmt.Sprint(notes), c.note) {
			t.Errorf("%s: notes %q, want %q", name, notes, c.note)
		}
	}
}

func TestRepeatedScrapesAndASteppedClockAreNoRestart(t *testing.T) {
	var a appFold
	for _, at := range [][2]float64{{100, 0}, {105, 10}, {110, 20}, {105, 10}, {110, 20}, {50, 20}, {55, 30}} {
		a.add(&schema.Scrape{T: at[0], Series: []scraped{appTokens(at[1])}}, &Options{})
	}
	metrics, notes := a.result("n1")
	if got := appValues(t, metrics)["tokens_total"]; got != "total:30,rate_per_sec:2" || notes != nil {
		t.Errorf("got %s, with notes %q", got, notes)
	}
}

func TestAppResultsAreOrderedBoundedAndLeftAlone(t *testing.T) {
	var a appFold
	if metrics, notes := a.result("n1"); metrics != nil || notes != nil {
		t.Errorf("an empty fold has %v and %v", metrics, notes)
	}
	for _, at := range []float64{-1, 0} {
		a.add(&schema.Scrape{T: at, Series: []scraped{appValue("gauge", "b", 1), appLabelled(appTokens(0), "1"), appLabelled(appTokens(0), "0")}}, &Options{})
	}
	early, _ := a.result("n1")
	for i := range 2 * mostAppSeries {
		series := []scraped{appValue("gauge", "b", 2), appLabelled(appTokens(1), fmt.Sprint(i))}
		a.add(&schema.Scrape{T: float64(i + 1), Series: series}, &Options{})
	}
	got := appValues(t, early)
	if early[0].Name != "b" || got["b"] != "mean:1,last:1,peak:1" || got["tokens_total"] != "labels:{engine:0,total:0,rate_per_sec:0labels:{engine:1,total:0,rate_per_sec:0" {
		t.Errorf("the early result is now %v", got)
	}
	if metrics, notes := a.result("n1"); len(metrics) != mostAppSeries || !strings.Contains(fmt.Sprint(notes), "past the limit") {
		t.Errorf("%d metrics, with notes %q", len(metrics), notes)
	}
}

func FuzzAppFold(f *testing.F) {
	f.Add(`[{"t":1,"series":[{"name":"h","type":"histogram","count":1,"sum":1,"bounds":[1,2],"buckets":[0,1]},{"name":"g","type":"gauge","value":1e308}]},
		{"t":1e308,"series":[{"name":"h","type":"histogram","count":1e308,"bounds":[1,2],"buckets":[5,1]},{"name":"g","type":"gauge","value":1e308}]}]`)
	f.Add(`[{"t":1,"series":[{"name":"c","type":"counter","value":1,"bounds":[1],"buckets":[]},{"name":"h","type":"histogram","bounds":[1]}]},{"t":2}]`)
	f.Fuzz(func(t *testing.T, text string) {
		var scrapes []schema.Scrape
		if json.Unmarshal([]byte(text), &scrapes) != nil {
			return
		}
		var a appFold
		for i := range scrapes {
			a.add(&scrapes[i], &Options{})
		}
		metrics, _ := a.result("n1")
		if _, err := json.Marshal(metrics); err != nil {
			t.Error(err)
		}
	})
}
