package logfile

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/metric"
)

const t0 = 1_700_000_000

func event(name string, at float64, more string) string {
	return fmt.Sprintf(`{"event":"job_%s","t":%v%s}`+"\n", name, t0+at, more)
}

func start(at float64) string { return event("start", at, `,"job_id":"7"`) }

// sample is a second long.
func sample(at, elapsed, cpuSec float64) string {
	return event("log", at, fmt.Sprintf(`,"job_id":"7","dt_sec":1,"elapsed_sec":%v,"cpu_usage_sec":%v`, elapsed, cpuSec))
}

// inherited is a sample of logger-rs's, with one CPU busy.
func inherited(at float64) string { return event("log", at, `,"dt_sec":1,"cpu_pct_sum":100`) }

// describe gives a window as "from-to+CPU time", and any other record as "event@time". A "|" begins a segment.
func describe(r *Record) (text string) {
	if r.Begins {
		text = "|"
	}
	if w := r.Window; w != nil {
		return text + fmt.Sprintf("%d-%d+%v", w.From/1000-t0, w.To/1000-t0, w.Increase(metric.CPUTime))
	}
	return text + fmt.Sprintf("%s@%v", strings.TrimPrefix(eventOf(r.Value), "job_"), metric.Round(*timeOf(r.Value)-t0, 3))
}

func TestWhichLinesCount(t *testing.T) {
	two := start(0) + sample(1, 1, 1) + event("disk", 1, "") + sample(2, 2, 3)
	const clean = "|start@0 0-1+1 disk@1 1-2+2"
	foreign := strings.ReplaceAll(two, `"7"`, `"8"`)
	for name, c := range map[string]struct{ log, want, problem string }{
		"clean":                    {two, clean, ""},
		"no last newline":          {strings.TrimSpace(two), clean, ""},
		"half a last line":         {two + `{"event":"job_lo`, clean, "a.log:5: the last line is cut short; skipped it"},
		"all of it twice":          {two + event("end", 2, "") + two + event("end", 2, ""), clean + " end@2", ""},
		"an old sample again":      {two + sample(1, 1, 1) + sample(3, 3, 4), clean + " 2-3+1", ""},
		"an event again":           {two + event("disk", 1, ""), clean, ""},
		"two events at one time":   {two + event("mark", 2, `,"name":"a"`) + event("mark", 2, `,"name":"b"`), clean + " mark@2 mark@2", ""},
		"another job":              {foreign + two + foreign, clean, `a.log:1: this is job "8", not "7"; left its lines out`},
		"a lost sample":            {two + "x\n" + sample(4, 4, 9), clean + " 3-4+6", "a.log:5: the line is not JSON; skipped it"},
		"lost last samples":        {two + event("end", 4, `,"cpu_core_seconds":8`), clean + " 2-2+5", ""},
		"a lost start":             {two + event("end", 2, "") + sample(11, 1, 1), clean + " end@2 |10-11+1", ""},
		"a sample after the end":   {two + event("end", 3, `,"duration_sec":3,"cpu_core_seconds":4`) + sample(3, 3, 4), clean + " 2-2+1", ""},
		"a reset":                  {two + sample(3, 3, 0.5) + sample(4, 4, 1.5), clean + " 2-3+0 3-4+1", ""},
		"the clock set back":       {two + sample(-97, 3, 4) + event("end", -97, ""), clean + " 2-3+1 end@3", ""},
		"and over the same times":  {two + sample(1, 3, 4) + sample(2, 4, 5), clean + " 2-3+1 3-4+1", ""},
		"the clock set forward":    {two + sample(903, 3, 4), clean + " 2-3+1", ""},
		"set back between regions": {two + start(-50) + sample(-49, 1, 1), clean + " |start@2 2-3+1", ""},
		"two quick regions":        {start(0) + sample(0.01, 0.01, 1) + start(0.02) + sample(0.025, 0.005, 1), "|start@0 0-0+1 |start@0.02 0-0+1", ""},
		"a time in the future": {
			two + event("disk", 9e6, "") + sample(3, 3, 4), clean + " disk@2 2-3+1",
			"a.log:5: its time is far in the future; used the times of the lines around it",
		},
		"logger-rs, repeated": {start(0) + inherited(1) + inherited(2) + inherited(1) + inherited(2) + inherited(3), "|start@0 0-1+1 1-2+1 2-3+1", ""},
		"logger-rs, set back": {start(0) + inherited(1) + inherited(-60.5), "|start@0 0-1+1 1-2+1", ""},
	} {
		// Stopping after each record must change nothing.
		for _, goOn := range []bool{true, false} {
			cursor, fsys := Cursor{Name: "a.log", JobID: "7"}, fstest.MapFS{"a.log": {Data: []byte(c.log)}}
			var got []string
			for atEnd := false; !atEnd; {
				atEnd = cursor.Read(fsys, func(r *Record) bool { got = append(got, describe(r)); return goOn })
			}
			if diff := cmp.Diff([]string{c.want, c.problem}, []string{strings.Join(got, " "), strings.Trim(fmt.Sprint(cursor.Problems()), "[]")}); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
}

func TestALongRepeatInALogOfLoggerRS(t *testing.T) {
	samples := func(from, to float64) (log string) {
		for at := from; at <= to; at++ {
			log += inherited(at)
		}
		return log
	}
	first, end := start(0)+samples(1, 100), event("end", 100, "")
	for name, c := range map[string]struct {
		log     string
		windows int
		stepped bool
	}{
		"two copies that overlap": {first + samples(41, 200), 200, false},
		"its end again":           {first + end + samples(41, 100) + end, 100, false},
		"the same times, but other readings": {
			first + strings.ReplaceAll(samples(41, 200), `"cpu_pct_sum":100`, `"cpu_pct_sum":99`), 260, true,
		},
	} {
		cursor, windows := Cursor{Name: "a.log"}, 0
		cursor.Read(fstest.MapFS{"a.log": {Data: []byte(c.log)}}, func(r *Record) bool {
			if r.Window != nil {
				windows++
			}
			return true
		})
		if stepped := cursor.ClockStep() != nil; windows != c.windows || stepped != c.stepped {
			t.Errorf("%s: %d windows and a clock step %v, want %d and %v", name, windows, stepped, c.windows, c.stepped)
		}
	}
}

func TestALogReadAsItGrowsGivesEachRecordOnce(t *testing.T) {
	log := start(0) + sample(1, 1, 1) + event("disk", 1, "") + sample(2, 2, 3) + event("end", 2, "")
	cursor := Cursor{Name: "a.log", Growing: true}
	var got []string
	for size := range len(log) + 1 {
		cursor.Read(fstest.MapFS{"a.log": {Data: []byte(log[:size])}}, func(r *Record) bool { got = append(got, describe(r)); return true })
		if cursor.Skipped() > 0 {
			t.Fatalf("after %d bytes: %v", size, cursor.Problems())
		}
	}
	if want := "|start@0 0-1+1 disk@1 1-2+2 end@2"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
