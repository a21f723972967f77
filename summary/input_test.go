package summary_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

const secondLog = "psutil_1001_n002.log"

// jobText is a job's files, by name.
type jobText map[string]string

// fullJob has every kind of record.
func fullJob(t *testing.T, change func(*synth.Job)) jobText {
	j := synth.Job{Nodes: 2, CPUs: 2, GPUs: 1, Duration: time.Minute, Interval: 5 * time.Second, Marks: synth.Phases(time.Minute), WholeNode: true, App: true}
	change(&j)
	dir := t.TempDir()
	j.Make(t, dir)
	names, _ := fs.Glob(os.DirFS(dir), "*")
	files := jobText{}
	for _, name := range names {
		files[name] = rig.Text(dir, name)
	}
	return files
}

// with changes the files whose names end in suffix.
func (j jobText) with(suffix string, change func(string) string) jobText {
	changed := jobText{}
	for name, text := range j {
		if changed[name] = text; strings.HasSuffix(name, suffix) {
			changed[name] = change(text)
		}
	}
	return changed
}

func (j jobText) merge(t *testing.T, how func(fs.FS, schema.Manifest) (schema.Merged, []error)) (schema.Merged, string) {
	t.Helper()
	fsys := fstest.MapFS{}
	for name, text := range j {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	m, err := manifest.Read(fsys, manifest.Name("1001"))
	rig.Must(t, err)
	merged, problems := how(fsys, m)
	return merged, strings.Trim(fmt.Sprint(problems), "[]")
}

// rewritten passes each JSON value of a file through Go's values, which sorts its keys.
func rewritten(indent string, change func(map[string]any)) func(string) string {
	return func(text string) string {
		var out bytes.Buffer
		from, to := json.NewDecoder(strings.NewReader(text)), json.NewEncoder(&out)
		to.SetIndent("", indent)
		for value := map[string]any{}; from.Decode(&value) == nil; clear(value) {
			change(value)
			_ = to.Encode(value)
		}
		return out.String()
	}
}

func replaced(pattern, with string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
}

func TestFilesAsPeopleHaveThemGiveTheCleanResult(t *testing.T) {
	clean := fullJob(t, func(j *synth.Job) { j.Summaries = true })
	const whole = `(": ?\d+)([,}\n])`
	for name, change := range map[string]func(string) string{
		"BOM": replaced(`^`, "\ufeff"), "CRLF": replaced(`\n`, "\r\n"), "CR": replaced(`\n`, "\r"), "blank lines": replaced(`\n`, "\n \n\n"),
		"no last newline": strings.TrimSpace, "NULs at the end": replaced(`$`, strings.Repeat("\x00", 5000)),
		"NULs between records": replaced(`(?m)^\{`, "\x00\x00{"), "newlines lost": replaced(`\}\n\{`, "}{"),
		"Python's spaces": replaced(`(":|,)(["\d\[{])`, "$1 $2"), "5.0": replaced(whole, "${1}.0$2"), "50e-1": replaced(`(": ?[1-9]\d*)([,}\n])`, "${1}0e-1$2"),
		"sorted keys":  rewritten("", func(map[string]any) {}),
		"indented":     rewritten("\t", func(map[string]any) {}),
		"unknown keys": rewritten("", func(m map[string]any) { m["added"] = []any{map[string]any{"event": "job_end", "t": 1}} }),
	} {
		changed := clean.with("", change)
		if changed[secondLog] == clean[secondLog] {
			t.Fatalf("%s changes nothing", name)
		}
		for _, how := range []func(fs.FS, schema.Manifest) (schema.Merged, []error){summary.FromLogs, summary.FromSummaries} {
			want, _ := clean.merge(t, how)
			if got, problems := changed.merge(t, how); problems != "" || !cmp.Equal(want, got) {
				t.Errorf("%s: %s\n%s", name, problems, cmp.Diff(want, got))
			}
		}
	}
}

func TestATornLineIsCountedAndCostsNoOther(t *testing.T) {
	clean := fullJob(t, func(*synth.Job) {})
	want, _ := clean.merge(t, summary.FromLogs)
	want.LinesSkipped = 1
	lines := strings.SplitAfter(clean[secondLog], "\n")
	before, after := strings.Join(lines[:30], ""), strings.Join(lines[30:], "")
	const torn = `{"event":"job_log","t":1772442001,"s":"a","gpus":[{"uuid":"x"},{`
	for size := 1; size <= len(torn); size += 3 {
		for _, between := range []string{"\n", "", "\x00\x00\x00"} {
			got, problems := clean.with(secondLog, func(string) string { return before + torn[:size] + between + after }).merge(t, summary.FromLogs)
			if problems != secondLog+":31: the line is not JSON; skipped it" || !cmp.Equal(want, got) {
				t.Fatalf("%q: %s\n%s", torn[:size]+between, problems, cmp.Diff(want, got))
			}
		}
	}
}

func TestOneTimeInTheFarFutureSpoilsNothing(t *testing.T) {
	for _, inherited := range []bool{false, true} {
		clean := fullJob(t, func(j *synth.Job) {
			j.Marks = nil
			j.Sample = func(_ int, _ time.Duration, s *schema.Sample) {
				if inherited {
					s.ElapsedSec, s.CPUUsageSec, s.IntervalSec = nil, nil, 0
				}
			}
		})
		want, _ := clean.merge(t, summary.FromLogs)
		lines := strings.SplitAfter(clean[secondLog], "\n")
		for n, line := range lines[:len(lines)-1] {
			future := regexp.MustCompile(`"t":17`).ReplaceAllString(line, `"t":99`)
			got, problems := clean.with(secondLog, func(text string) string { return strings.Replace(text, line, future, 1) }).merge(t, summary.FromLogs)
			told := strings.HasPrefix(problems, fmt.Sprintf("%s:%d: its time is far in the future", secondLog, n+1))
			if strings.Contains(line, "elapsed_sec") { // it passes for a step of the clock
				warnings := slices.DeleteFunc(slices.Clone(got.Warnings), func(w schema.Warning) bool { return w.Kind == "clock" })
				told, got.Warnings = len(warnings) < len(got.Warnings), warnings
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); !told || diff != "" {
				t.Fatalf("%.80s: %s\n%s", future, problems, diff)
			}
		}
	}
}

func TestAnotherJobsFilesAreNotCounted(t *testing.T) {
	clean := fullJob(t, func(j *synth.Job) { j.Summaries = true })
	other := replaced(`"1001"`, `"77"`)
	swapped := clean.with(secondLog, other).with(secondLog+".summary.json", other)
	for _, how := range []func(fs.FS, schema.Manifest) (schema.Merged, []error){summary.FromLogs, summary.FromSummaries} {
		got, problems := swapped.merge(t, how)
		if !strings.Contains(problems, `this is job "77", not "1001"`) || got.NumNodesReporting != 1 || !cmp.Equal(got.NodesMissing, []string{"n002"}) {
			t.Errorf("%d nodes, missing %v: %s", got.NumNodesReporting, got.NodesMissing, problems)
		}
	}
	want, _ := clean.merge(t, summary.FromLogs)
	mixed := clean.with(secondLog, func(text string) string { return other(text) + text + other(text) })
	if got, problems := mixed.merge(t, summary.FromLogs); !strings.HasPrefix(problems, secondLog+":1: this is job") || !cmp.Equal(want, got) {
		t.Errorf("%s\n%s", problems, cmp.Diff(want, got))
	}
}

// TestAbsurdValuesOverflowNothing sets each numeric key in turn, wherever it stands.
func TestAbsurdValuesOverflowNothing(t *testing.T) {
	short := func(j *synth.Job) {
		j.Duration, j.Marks, j.Interval = 30*time.Second, []synth.Mark{{At: 10 * time.Second, Name: "a"}}, 10*time.Second
	}
	logs, summaries := fullJob(t, short), fullJob(t, func(j *synth.Job) { short(j); j.Summaries = true })
	steadily := func(fsys fs.FS, m schema.Manifest) (schema.Merged, []error) {
		return summary.NewReader(fsys, summary.Options{SteadyAfter: time.Second}).Read(m)
	}
	number := regexp.MustCompile(`("\w+":\s*\[?\s*)-?[\d.]+`)
	wrapped := regexp.MustCompile(`"\w+":(-?\d{19,}|-?[\d.]+e\+\d+)`)
	for suffix, files := range map[string]jobText{".log": logs, ".log.summary.json": summaries} {
		how, seen := steadily, map[string]bool{}
		if suffix != ".log" {
			how = summary.FromSummaries
		}
		for _, match := range number.FindAllStringSubmatch(files["psutil_1001_n001"+suffix], -1) {
			key := match[1]
			if seen[key] {
				continue
			}
			seen[key] = true
			pattern := regexp.MustCompile(regexp.QuoteMeta(key) + `-?[\d.]+`)
			for _, value := range []string{"1.7e308", "5e-324", "9223372036854775807"} {
				got, _ := files.with(suffix, func(text string) string { return pattern.ReplaceAllString(text, key+value) }).merge(t, how)
				_, err := json.Marshal(got)
				got.App = nil // whose units are the application's
				if text, _ := json.Marshal(got); err != nil || wrapped.Match(text) {
					t.Errorf("%s%s in *%s: %s %v", key, value, suffix, wrapped.Find(text), err)
				}
			}
		}
	}
}
