package logger

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// opened is a directory that lists the files that are opened in it.
type opened struct {
	fs.StatFS
	names []string
}

func (o *opened) Open(name string) (fs.File, error) {
	o.names = append(o.names, name)
	return o.StatFS.Open(name)
}

func TestARegionGoesOnWithoutReadingTheLog(t *testing.T) {
	dir := t.TempDir()
	job := synth.Job{GPUs: 2, WholeNode: true, App: true, Duration: 3 * time.Minute, Marks: synth.Phases(3 * time.Minute)}
	job.Make(t, dir)
	files := job.Manifest().Files[0]
	log := filepath.Join(dir, files.Log)
	rig.WriteFiles(t, dir, map[string]string{files.Log: "junk\n" + rig.Text(log)})
	resume := func() (fold *summary.Fold, readLog bool) {
		fsys := &opened{StatFS: os.DirFS(dir).(fs.StatFS)}
		fold, err := resumeFold(fsys, files)
		rig.Must(t, err)
		return fold, slices.Contains(fsys.names, files.Log)
	}
	save := func(state string) {
		rig.Must(t, atomicfile.WriteJSON(filepath.Join(dir, files.Summary), schema.NodeSummary{ResumeState: state}))
	}

	unbroken, _ := resume()
	fold, _ := resume()
	for region := range 3 {
		save(saveFold(fold, log))
		var readLog bool
		if fold, readLog = resume(); readLog {
			t.Fatal("the log was read")
		}
		job.Start, job.Attempt = synth.DefaultStart().Add(time.Duration(region+1)*time.Hour), 1+region/2
		for record := range job.Records(0) {
			fold.Add(record)
			unbroken.Add(record)
		}
		got, _ := fold.Summary()
		want, _ := unbroken.Summary()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-unbroken +resumed):\n%s", diff)
		}
	}

	state := []byte(saveFold(fold, log))
	save(string(bytes.Join([][]byte{state[:200], state[204:]}, []byte("AAAA"))))
	if _, readLog := resume(); !readLog {
		t.Error("a damaged state was used")
	}
	save(string(state))
	rig.WriteFiles(t, dir, map[string]string{files.Log: rig.Text(log) + "\n"})
	if _, readLog := resume(); !readLog {
		t.Error("a log that has changed was not read")
	}
}
