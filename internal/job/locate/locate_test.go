package locate

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func writeLog(t *testing.T, dir, id, host string) {
	line := fmt.Sprintf(`{"event":"job_start","job_id":%q,"hostname":%q,"t":1700000000}`+"\n", id, host)
	rig.WriteFiles(t, dir, map[string]string{manifest.Entry(id, host).Log: line})
}

func writeJob(t *testing.T, dir, id string, lineage schema.Lineage) {
	m := manifest.New(schema.Identity{JobID: id})
	m.Lineage, m.Files, m.NodesExpected = lineage, []schema.NodeFiles{manifest.Entry(id, "n1")}, 1
	text, err := json.Marshal(m)
	rig.Must(t, err)
	rig.WriteFiles(t, dir, map[string]string{manifest.Name(id): string(text)})
	writeLog(t, dir, id, "n1")
}

// walked spells each job as its id and number of nodes, and each error from its file's name on.
func walked(entries iter.Seq2[Entry, error]) (lines []string) {
	for entry, err := range entries {
		var job Job
		if err == nil {
			job, err = entry.Open()
		}
		if err != nil {
			name, _, _ := strings.Cut(err.Error(), ": ")
			lines = append(lines, "bad "+filepath.Base(name))
			continue
		}
		lines = append(lines, fmt.Sprint(job.Manifest.JobID, " ", len(job.Manifest.Files)))
	}
	return lines
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestWalkFindsEachJobOnce(t *testing.T) {
	dir := t.TempDir()
	writeJob(t, dir, "run", schema.Lineage{})
	writeLog(t, dir, "run_2", "n1") // named as a node of "run" could be
	writeLog(t, dir, "run_2", "odd_host")
	writeJob(t, dir+"/a/b\xff", "7[1].pbs", schema.Lineage{})
	writeJob(t, dir+"/.snapshot", "run", schema.Lineage{})
	rig.WriteFiles(t, dir, map[string]string{
		"c/psutil_9.summary.json": `{"event":"job_summary","job_id":"9"}`,
		"c/psutil_10_n1.log":      "not a log\n", "c/psutil_11.manifest.json": "{", "c/slurm-9.out": "",
	})
	rig.Must(t, os.Symlink("..", dir+"/a/loop"))
	rig.Must(t, syscall.Mkfifo(dir+"/c/psutil_12_n1.log", 0o600))
	same(t, "jobs", walked(Walk(dir)), []string{
		"run 1", "run_2 2", "7[1].pbs 1", "bad psutil_10_n1.log", "bad psutil_12_n1.log", "bad psutil_11.manifest.json", "9 0",
	})
	same(t, "no directory", walked(Walk(dir+"/absent")), []string{"bad absent"})
}

func TestWalkPassesOverAClosedDirectory(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every directory")
	}
	dir := t.TempDir()
	writeJob(t, dir+"/open", "1", schema.Lineage{})
	rig.Must(t, os.Mkdir(dir+"/closed", 0))
	same(t, "jobs", walked(Walk(dir)), []string{"bad closed", "1 1"})
}

func TestAConfinedFolderReadsNothingOutside(t *testing.T) {
	dir := t.TempDir()
	writeJob(t, dir+"/out", "1", schema.Lineage{})
	writeJob(t, dir+"/in/sub", "2", schema.Lineage{})
	rig.Must(t, os.Symlink("../out/psutil_1.manifest.json", dir+"/in/psutil_1.manifest.json"))
	rig.Must(t, os.Symlink("../../out/psutil_1_n1.log", dir+"/in/sub/psutil_2_n2.log"))
	root, err := os.OpenRoot(dir + "/in")
	rig.Must(t, err)
	defer func() { rig.Must(t, root.Close()) }()
	same(t, "confined", walked(Confined(root).walk), []string{"bad psutil_1.manifest.json", "2 1"})
	same(t, "not confined", walked(Walk(dir+"/in")), []string{"1 1", "2 1"})
	for entry, unlisted := range Confined(root).walk {
		if job, err := entry.Open(); unlisted == nil && err == nil {
			_, inside := fs.ReadFile(job.FS(), "psutil_2_n1.log")
			if _, outside := fs.ReadFile(job.FS(), "psutil_2_n2.log"); inside != nil || outside == nil {
				t.Errorf("inside: %v; outside: %v", inside, outside)
			}
		}
	}
}

func TestArraysAndTheirTasks(t *testing.T) {
	dir := t.TempDir()
	for index, id := range []string{"125", "124", "123"} {
		writeJob(t, dir+"/123", id, schema.Lineage{ArrayJobID: "123", ArrayIndex: &index})
	}
	writeJob(t, dir+"/126", "126", schema.Lineage{})
	writeJob(t, dir+"/7__.pbs.site", "7[10].pbs.site", schema.Lineage{})
	writeLog(t, dir+"/7__.pbs.site", "7[4].pbs.site", "n1")
	search := dir + "/{arrayid}"

	const pbs = "7[4].pbs.site 7[10].pbs.site "
	for name, want := range map[string]string{
		"123": "125 124 123 ", "7": pbs, "7[]": pbs, "7[].pbs": pbs, "7[].pbs.site": pbs,
		"124": "", "126": "", "123_1": "", "7[4]": "", "7[].other": "", "99": "", "": "", dir + "/123/psutil_123.manifest.json": "",
	} {
		for _, search := range []string{search, dir} {
			named, _ := Lookup(name, search, "", nil)
			var got strings.Builder
			for _, task := range named.Jobs {
				if named.IsArray {
					got.WriteString(task.Manifest.JobID + " ")
				}
			}
			same(t, "array "+name+" in "+search, got.String(), want)
		}
	}
	for name, want := range map[string]string{"123": "123", "123_0": "125", "123_2": "123", "7[4]": "7[4].pbs.site", "7_10": "7[10].pbs.site"} {
		job, err := Find(name, search, "")
		rig.Must(t, err)
		same(t, "task "+name, job.Manifest.JobID, want)
	}
	for name, want := range map[string]string{"7[]": "is an array", "123_9": "no file or job"} {
		if _, err := Find(name, search, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", name, err, want)
		}
	}
}

func TestAnIDIsFoundBelowTheDirectoryUnlessItIsInIt(t *testing.T) {
	dir := t.TempDir()
	for _, place := range [][2]string{{"", "1"}, {"/a", "1"}, {"/a/b", "2"}, {"/a", "3.pbs"}, {"/a", "5"}, {"/copy", "5"}, {"/a", "6"}, {"/.snapshot", "8"}} {
		writeJob(t, dir+place[0], place[1], schema.Lineage{})
	}
	writeLog(t, dir+"/c", "4", "n1")
	writeLog(t, dir+"/c", "4", "n2")
	writeJob(t, dir+"/c", "11", schema.Lineage{ArrayJobID: "10", ArrayIndex: new(3)})
	for id, want := range map[string]string{"1": "", "2": "/a/b", "3": "/a", "4": "/c", "5": "/a", "10_3": "/c", "11": "/c"} {
		job, err := Find(id, dir, "")
		rig.Must(t, err)
		same(t, "the directory of "+id, job.Dir, dir+want)
	}

	rig.WriteFiles(t, dir, map[string]string{"c/psutil_6.manifest.json": strings.Replace(rig.Text(dir, "a/psutil_6.manifest.json"), `"created":"`, `"created":"1`, 1)})
	writeJob(t, dir+"/c", "3.other", schema.Lineage{})
	writeJob(t, dir+"/a", "12", schema.Lineage{Cluster: "other", ArrayJobID: "10", ArrayIndex: new(4)})
	for id, want := range map[string]string{
		"6": "6 could be DIR/a/psutil_6.manifest.json or DIR/c/psutil_6.manifest.json", "3": "3 could be DIR/a/psutil_3.pbs.manifest.json or",
		"10": "10 could be", "8": `no file or job "8" in DIR or below it`,
	} {
		if _, err := Find(id, dir, ""); err == nil || !strings.HasPrefix(strings.ReplaceAll(err.Error(), dir, "DIR"), want) {
			t.Errorf("%s: %v, want %q", id, err, want)
		}
	}
}

func TestTopHoldsAllThatATemplateCanMean(t *testing.T) {
	for template, want := range map[string]string{"/s/{user}/t-{date}/{jobid}": "/s/ada", "/s/{project}/{user}": "/s", "{jobid}": ".", "/s/{other}": "/s/{other}"} {
		same(t, template, Top(template, "ada"), want)
	}
}
