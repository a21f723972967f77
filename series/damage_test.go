package series_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/series"
)

func TestWhatIsWellFormedAndWrongChangesNoBucket(t *testing.T) {
	const t0 = 1.7e9 // late enough to be a clock's
	inherited := func(to float64, more string) string {
		return fmt.Sprintf(`{"event":"job_log","job_id":"7","t":%v,"dt_sec":1,"cpu_pct_sum":100,"rss_bytes_sum":8%s}`+"\n", to, more)
	}
	for style, line := range map[string]func(to float64) string{
		"logger-rs": func(to float64) string { return inherited(to, "") },
		"jobmon": func(to float64) string {
			return inherited(to, fmt.Sprintf(`,"cpu_usage_sec":1,"mem_working_bytes":8,"elapsed_sec":%v`, to-t0))
		},
	} {
		third := func(from, to string) string { return strings.Replace(line(t0+3), from, to, 1) }
		ahead := func(seconds float64) string { return third(fmt.Sprint(t0+3), fmt.Sprint(t0+seconds)) }
		future := map[string]string{"logger-rs": ":4: its time is far in the future", "jobmon": ":4: the node's clock was stepped"}[style]
		for _, c := range []struct{ name, text, note string }{
			{"a day ahead", ahead(86400), future},
			{"a century ahead", ahead(3e9), future},
			{"another job", strings.NewReplacer(`"7"`, `"8"`, ":100", ":900").Replace(line(t0+3)+line(t0+9)) + line(t0+3), `:4: this is job "8"`},
			{"null CPU", third(":100", " : null"), `:4: the key "cpu_pct_sum" is null`},
			{"null memory", third(":8", ":null"), `:4: the key "rss_bytes_sum" is null`},
			{"harmless nulls", third(`"t"`, `"num_nodes":null,"job_name":"\"n_procs\":null","new":{"cpu_pct_sum":null},"t"`), ""},
		} {
			t.Run(style+"/"+c.name, func(t *testing.T) {
				log := start(t0, 1) + line(t0+1) + line(t0+2) + c.text + line(t0+4) + line(t0+5) + line(t0+6) + end(t0+6)
				var notes []string
				options := series.Options{Bucket: 2 * time.Second, Trouble: func(err error) { notes = append(notes, err.Error()) }}
				wantTable(t, read(t, manifestOf("a"), map[string]string{"a": log}, options), "t cpu_pct_sum mem_bytes",
					"1700000002 100 8", "1700000004 100 8", "1700000006 100 8")
				if len(notes) != min(len(c.note), 1) || !strings.Contains(strings.Join(notes, ""), c.note) {
					t.Errorf("notes: %q, want %q", notes, c.note)
				}
			})
		}
	}
}

func TestAFollowerOutlivesALastLineFromTheFuture(t *testing.T) {
	following(t, manifestOf("a"), series.Options{}, func(f *follower) {
		f.at(3)
		f.append("a", steady(t0, t0+3, 100, 1))
		f.at(4)
		f.append("a", sample(t0+86400, t0+86403, t0+86404, 100))
		f.at(6)
		f.append("a", sample(t0, t0+4, t0+6, 100))
		f.want(false, "5 1 1 0 1 0 0 100")
		f.at(11)
		f.append("a", sample(t0, t0+6, t0+11, 50))
		f.want(false, "10 1 1 0 1 0 0 60")
	})
}
