package manifest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/jobmon/jobmon/schema"
)

func plan(attempt int, hosts ...string) schema.Manifest {
	m := New(schema.Identity{JobID: "7[1].pbs"})
	m.Attempt = attempt
	for rank, host := range hosts {
		m.Files = append(m.Files, Entry(m.JobID, host))
		m.Files[rank].NodeRank = rank
	}
	return m
}

// join does what a logger does: it writes its job_start, and then joins.
func join(t *testing.T, dir string, m schema.Manifest, start schema.Start) {
	t.Helper()
	start.Event, start.T, start.Identity, start.Lineage = schema.EventStart, 1, m.Identity, m.Lineage
	log := Entry(m.JobID, start.Hostname).Log
	file, err := os.OpenFile(filepath.Join(dir, log), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err == nil {
		defer file.Close()
		err = json.NewEncoder(file).Encode(start)
	}
	if err == nil {
		_, err = Join(dir, m, log, start)
	}
	if err != nil {
		t.Error(err)
	}
}

func listing(m schema.Manifest) string {
	text := fmt.Sprint(m.NodesExpected, ":")
	for _, e := range m.Files {
		text += fmt.Sprintf(" %d=%s", e.NodeRank, e.Hostname)
	}
	for _, e := range m.EarlierFiles {
		text += " earlier=" + e.Hostname
	}
	return text
}

func expect(t *testing.T, dir, want string) {
	t.Helper()
	m, err := Read(os.DirFS(dir), "psutil_7_1_.pbs.manifest.json")
	if got := listing(m); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestNames(t *testing.T) {
	e := Entry("123[4].pbs", "né/1")
	if e.Log != "psutil_123_4_.pbs_n__1.log" || e.Summary != e.Log+".summary.json" || Name("") != "psutil_unknown.manifest.json" {
		t.Errorf("got %+v and %s", e, Name(""))
	}
}

func TestManyNodesJoinAtOnceWithNoList(t *testing.T) {
	for range 5 {
		dir := t.TempDir()
		var nodes sync.WaitGroup
		for i := range 64 {
			nodes.Go(func() { join(t, dir, plan(1), schema.Start{Hostname: fmt.Sprint("n", i)}) })
		}
		nodes.Wait()
		m, err := Read(os.DirFS(dir), Name("7[1].pbs"))
		ranks := map[int]bool{}
		for _, e := range m.Files {
			ranks[e.NodeRank] = true
		}
		if err != nil || len(logsOf(m.Files)) != 64 || len(ranks) != 64 || m.NodesExpected != 64 {
			t.Fatalf("got %s, %v", listing(m), err)
		}
	}
}

func TestANodeTakesThePlaceOfItsSchedulerName(t *testing.T) {
	dir, m := t.TempDir(), plan(1, "n1", "n2", "n3")
	join(t, dir, m, schema.Start{Hostname: "blade7", NodeName: "n2", NodeRank: new(1)})
	expect(t, dir, "3: 0=n1 1=blade7 2=n3")
	if err := Publish(dir, m); err != nil {
		t.Fatal(err)
	}
	expect(t, dir, "3: 0=n1 1=blade7 2=n3")
}

func TestAListedNodeWritesNothing(t *testing.T) {
	dir, m := t.TempDir(), plan(1, "n1", "n2")
	join(t, dir, m, schema.Start{Hostname: "n1", NodeRank: new(0)})
	before, _ := os.Stat(filepath.Join(dir, Name(m.JobID)))
	join(t, dir, m, schema.Start{Hostname: "n2", NodeRank: new(1)})
	if after, _ := os.Stat(filepath.Join(dir, Name(m.JobID))); !os.SameFile(before, after) {
		t.Error("the manifest was replaced")
	}
}

func TestARequeueKeepsEarlierNodes(t *testing.T) {
	dir := t.TempDir()
	for rank, host := range []string{"n1", "n2"} {
		join(t, dir, plan(1, "n1", "n2"), schema.Start{Hostname: host, NodeRank: &rank})
	}
	join(t, dir, plan(2, "n2"), schema.Start{Hostname: "n2", NodeRank: new(0)})
	join(t, dir, plan(1, "n1", "n2"), schema.Start{Hostname: "n1", NodeRank: new(0)}) // a straggler
	expect(t, dir, "1: 0=n2 earlier=n1")
	if m, err := Rebuild(os.DirFS(dir), "7[1].pbs"); err != nil || listing(m) != "1: 0=n2 earlier=n1" {
		t.Errorf("rebuilt %s, %v", listing(m), err)
	}
}

func TestRead(t *testing.T) {
	const least = `{"event":"job_manifest","schema":"manifest-v1","job_id":"1","nodes_expected":1,"merged_summary":"m.summary.json",
		"files":[{"hostname":"a","node_rank":0,"log":"a.log","summary":"a.json"}]}`
	for _, c := range []struct{ from, to, want string }{
		{"", "", ""},
		{`{"event"`, "\ufeff{\"new\":[1],\"event\"", ""},
		{"a.log", "../a.log", "not the name of a node's file"},
		{"a.json", "/etc/passwd", "not the name of a node's file"},
		{"m.summary.json", "config.json", "not a summary's name"},
		{"a.json", "m.summary.json", "not the name of a node's file"},
		{"}]", `},{"log":"a.log","summary":"b.json"}]`, "twice"},
		{"manifest-v1", "manifest-v2", "upgrade"},
		{`"nodes_expected":1`, `"nodes_expected":100001`, "limit of 100000 nodes"},
		{`"job_id":"1"`, `"job_id":1`, `key "job_id" cannot hold a JSON number`},
		{"}]}", "", "not JSON at line 2"},
		{least, "", "empty"},
		{least, strings.Repeat(" ", 64<<20+1), "limit of 64 MiB"},
	} {
		_, err := Read(fstest.MapFS{"x": {Data: []byte(strings.Replace(least, c.from, c.to, 1))}}, "x")
		if c.want == "" && err != nil || c.want != "" && (err == nil || !strings.HasPrefix(err.Error(), "x: ") || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("with %.30q: %v; want %q", c.to, err, c.want)
		}
	}
}
