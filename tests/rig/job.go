package rig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// Job is a job's files, read with encoding/json and none of the product's readers.
type Job struct {
	Dir      string
	Manifest schema.Manifest
	Nodes    []Node         // those of Manifest.Files
	Merged   *schema.Merged // nil if there is none
}

// Node is one node's files.
type Node struct {
	schema.NodeFiles
	Starts  []schema.Start
	Samples []schema.Sample
	Sources []schema.SourceChange
	Marks   []string
	Signals []schema.Signal
	Ends    []schema.End
	lines   map[string][]string // by event
	Saved   *schema.NodeSummary // nil if there is none
}

// ReadJobs reads every job in dir. It fails the test unless each file meets its
// JSON Schema, and each finished node's summary is what its log replays to.
func ReadJobs(t *testing.T, dir string) (jobs []Job) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	Must(t, err)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".manifest.json") {
			jobs = append(jobs, readJob(t, dir, entry.Name()))
		}
	}
	return jobs
}

// ReadJob is ReadJobs for a directory that must hold one job.
func ReadJob(t *testing.T, dir string) Job {
	t.Helper()
	jobs := ReadJobs(t, dir)
	if len(jobs) != 1 {
		t.Fatalf("%s holds %d jobs, want 1", dir, len(jobs))
	}
	return jobs[0]
}

// Validator returns a check against one of the schemas, such as "merged".
func Validator(t *testing.T, name string) func(what, text string) {
	t.Helper()
	compiled, err := jsonschema.NewCompiler().Compile(filepath.Join(Top(), "schema", name+".schema.json"))
	Must(t, err)
	return func(what, text string) {
		t.Helper()
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err == nil {
			err = compiled.Validate(value)
		}
		if err != nil {
			t.Fatalf("%s does not meet the schema %s: %v", what, name, err)
		}
	}
}

// Decode parses JSON into a new T.
func Decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	Must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func readDocument[T any](t *testing.T, kind, dir, name string) *T {
	t.Helper()
	text := Text(dir, name)
	if text == "" {
		return nil
	}
	Validator(t, kind)(name, text)
	return new(Decode[T](t, text))
}

func readJob(t *testing.T, dir, name string) Job {
	t.Helper()
	job := Job{Dir: dir, Manifest: *readDocument[schema.Manifest](t, "manifest", dir, name)}
	job.Merged = readDocument[schema.Merged](t, "merged", dir, job.Manifest.MergedSummary)
	validate := Validator(t, "log-line")
	for _, entry := range job.Manifest.Files {
		node := Node{NodeFiles: entry, lines: map[string][]string{}, Saved: readDocument[schema.NodeSummary](t, "node-summary", dir, entry.Summary)}
		for line := range strings.Lines(Text(dir, entry.Log)) {
			if strings.HasSuffix(line, "\n") {
				validate(entry.Log, line)
				node.add(t, line)
			}
		}
		if node.Saved != nil && !node.Saved.Partial && len(node.Starts) == len(node.Ends) {
			sameOnReplay(t, dir, node)
		}
		job.Nodes = append(job.Nodes, node)
	}
	return job
}

func (n *Node) add(t *testing.T, line string) {
	t.Helper()
	event := Decode[schema.Mark](t, line)
	if n.Starts == nil && event.Event != schema.EventStart {
		t.Errorf("%s begins with %s", n.Log, event.Event)
	}
	n.lines[event.Event] = append(n.lines[event.Event], line)
	switch event.Event {
	case schema.EventStart:
		n.Starts = append(n.Starts, Decode[schema.Start](t, line))
	case schema.EventSample:
		n.Samples = append(n.Samples, Decode[schema.Sample](t, line))
	case schema.EventSource:
		n.Sources = append(n.Sources, Decode[schema.SourceChange](t, line))
	case schema.EventMark:
		n.Marks = append(n.Marks, event.Name)
	case schema.EventSignal:
		n.Signals = append(n.Signals, Decode[schema.Signal](t, line))
	case schema.EventEnd:
		n.Ends = append(n.Ends, Decode[schema.End](t, line))
	}
}

// Events returns a node's records of one event, such as schema.EventDisk.
func Events[T any](t *testing.T, n Node, event string) (records []T) {
	t.Helper()
	for _, line := range n.lines[event] {
		records = append(records, Decode[T](t, line))
	}
	return records
}

func sameOnReplay(t *testing.T, dir string, node Node) {
	t.Helper()
	fold, err := summary.Replay(os.DirFS(dir), node.Log)
	Must(t, err)
	replayed, _ := fold.Summary()
	replayed.ResumeState = node.Saved.ResumeState
	if diff := cmp.Diff(*node.Saved, replayed); diff != "" {
		t.Errorf("%s: the logger's summary (-) is not its log's (+):\n%s", node.Log, diff)
	}
}

// FromLogs merges the job as jobsum does.
func (j Job) FromLogs(t *testing.T) schema.Merged {
	t.Helper()
	merged, problems := summary.FromLogs(os.DirFS(j.Dir), j.Manifest)
	if problems != nil {
		t.Errorf("reading the logs: %v", problems)
	}
	return merged
}

// Whole fails the test unless the job ran on hosts, each closed its log with a
// reason that begins as given, and the job was merged. It returns the merged summary.
func (j Job) Whole(t *testing.T, reason string, hosts ...string) schema.Merged {
	t.Helper()
	var listed []string
	for _, node := range j.Nodes {
		listed = append(listed, node.Hostname)
		if len(node.Ends) == 0 || len(node.Ends) != len(node.Starts) {
			t.Fatalf("%s has %d job_start and %d job_end", node.Log, len(node.Starts), len(node.Ends))
		}
		if got := node.Ends[len(node.Ends)-1].ExitReason; !strings.HasPrefix(got, reason) {
			t.Errorf("%s ends with %q, want %q", node.Log, got, reason)
		}
	}
	if hosts != nil && !cmp.Equal(listed, hosts) {
		t.Errorf("the manifest lists %v, want %v", listed, hosts)
	}
	m := j.Merged
	if m == nil {
		t.Fatal("there is no merged summary")
	}
	if m.NumNodesReporting != len(listed) || len(m.NodesMissing)+len(m.NodesPartial) > 0 || !strings.HasPrefix(m.ExitReason, reason) {
		t.Errorf("merged: %d reporting, missing %v, partial %v, %q", m.NumNodesReporting, m.NodesMissing, m.NodesPartial, m.ExitReason)
	}
	return *m
}
