package config

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// Under a prologue every node comes at once, and none may move what another has just written.
func TestNodesThatComeAtOnceMoveOnlyTheOldJob(t *testing.T) {
	const nodes = 16
	dir, old := t.TempDir(), synth.Job{Nodes: nodes, Duration: time.Second, Summaries: true}
	old.Make(t, dir)
	oldLog := rig.Text(dir, old.Manifest().Files[0].Log)
	var all sync.WaitGroup
	var notes atomic.Int32
	for _, entry := range old.Manifest().Files {
		all.Go(func() {
			p := Plan{Role: Site, Dir: dir, Host: entry.Hostname}
			p.Job.Identity, p.Job.Lineage = old.Manifest().Identity, old.Manifest().Lineage
			p.Job.Booking.JobStart = new(float64(time.Now().Unix()))
			if p.SettleDir() != "" {
				notes.Add(1)
			}
			err := errors.Join(manifest.Publish(p.Dir, p.Manifest(time.Now())), os.WriteFile(filepath.Join(p.Dir, entry.Log), []byte("new"), 0o666))
			if err != nil || p.Dir != dir {
				t.Errorf("%s writes in %s: %v", p.Host, p.Dir, err)
			}
		})
	}
	all.Wait()
	aside := filepath.Join(dir, jobid.AsideDir("1001", synth.DefaultStart()))
	moved, err := os.ReadDir(aside)
	if rig.Must(t, err); len(moved) != 2*nodes+2 || rig.Text(aside, old.Manifest().Files[0].Log) != oldLog || notes.Load() == 0 {
		t.Errorf("%d nodes say that they moved the old job, which now has %v", notes.Load(), moved)
	}
	for _, entry := range old.Manifest().Files {
		if text := rig.Text(dir, entry.Log); text != "new" {
			t.Errorf("%s holds %.40q", entry.Log, text)
		}
	}
}
