package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/manifest"
)

// mostSpareDirs is far beyond the jobs that can have one id at one time.
const mostSpareDirs = 100

// SettleDir makes sure that the output directory holds no other job with this
// one's id, and returns a note for the user if it did. The files of a job that
// is over are moved aside, so that dashboards find the new one where they look.
// If they are still in use, or are another user's, this job writes in a spare directory.
func (p *Plan) SettleDir() (note string) {
	if p.settled || p.Role == Launched {
		return ""
	}
	p.settled = true
	top, id, own := p.Expand(p.Dir), p.Job.Identity.JobID, p.run()
	if o, found := p.readOccupant(top); !found || !o.isAnotherJob(own) {
		return ""
	}
	for _, spare := range jobid.SpareDirs(top, id, os.Stat) { // an earlier region or attempt may have gone there
		if o, found := p.readOccupant(filepath.Join(top, spare)); found && !o.isAnotherJob(own) {
			p.Dir = filepath.Join(p.Dir, spare)
			return ""
		}
	}
	switch aside, err := p.moveAside(top, own); {
	case err == nil && aside == "":
		return ""
	case err == nil:
		return fmt.Sprintf("an earlier job had the id %s; its files are now in %s", id, aside)
	}
	for n := 2; n < mostSpareDirs; n++ {
		dir := filepath.Join(top, jobid.SpareDir(id, n))
		if o, found := p.readOccupant(dir); !found || !o.isAnotherJob(own) {
			p.Dir = filepath.Join(p.Dir, jobid.SpareDir(id, n))
			return fmt.Sprintf("another job in %s has the id %s; this one's files are in %s", top, id, dir)
		}
	}
	return ""
}

// ownManifest looks in the output directory, and then in its spare directories.
func (p *Plan) ownManifest() (o occupant, spare string, found bool) {
	top, id := p.Expand(p.Dir), p.Job.Identity.JobID
	read := func(dir string) (isOwn bool) {
		m, err := manifest.Read(os.DirFS(dir), manifest.Name(id))
		o = occupantOf(dir, m)
		return err == nil && !o.isAnotherJob(p.run())
	}
	if read(top) {
		return o, "", true
	}
	for _, spare := range jobid.SpareDirs(top, id, os.Stat) {
		if read(filepath.Join(top, spare)) {
			return o, spare, true
		}
	}
	return o, "", false
}

var errInUse = errors.New("the files are in use, or are another user's")

// moveAside returns where it moved the occupant to; "" if another of this job's nodes did.
func (p *Plan) moveAside(dir string, own jobid.Run) (aside string, err error) {
	o, found := p.readOccupant(dir)
	if !found || !o.isAnotherJob(own) {
		return "", nil
	}
	// A cluster never runs two jobs with one id at once.
	mayRun := (o.IsOnAnotherCluster(own) || o.Cluster == "" && o.UserID != own.UserID) && !o.IsOverBy(own.First)
	info, err := os.Lstat(filepath.Join(dir, o.file))
	if mayRun || err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", errInUse
	}
	aside = filepath.Join(dir, jobid.AsideDir(o.JobID, time.Unix(int64(o.First), 0)))
	// Of several nodes that come at once, the one that makes the directory does the moving.
	if err := os.Mkdir(aside, 0o777); errors.Is(err, fs.ErrExist) {
		if p.awaitMove(dir, own) {
			return "", nil
		}
	} else if err != nil {
		return "", err
	}
	if parent, err := os.Stat(dir); err == nil {
		_ = os.Chmod(aside, parent.Mode()) // the job's umask must not hide files that others could read
	}
	for _, name := range o.fileNames() {
		if _, err := os.Lstat(filepath.Join(aside, name)); err == nil {
			continue // what has that name now is not the occupant's
		}
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(aside, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, nil
}

// awaitMove reports false if the node that began the move seems to have died.
func (p *Plan) awaitMove(dir string, own jobid.Run) bool {
	for began := time.Now(); time.Since(began) < timeout.PublishedBooking; time.Sleep(50 * time.Millisecond) {
		dircache.Refresh(dir)
		if o, found := p.readOccupant(dir); !found || !o.isAnotherJob(own) {
			return true
		}
	}
	return false
}

// fileNames returns every file that the occupant may have. The one that it is
// known by comes last, so that a move that is cut short can be finished.
func (o *occupant) fileNames() (names []string) {
	m := o.manifest
	entries := slices.Concat(m.Files, m.EarlierFiles)
	if o.file != manifest.Name(m.JobID) {
		rebuilt, _ := manifest.Rebuild(os.DirFS(o.dir), m.JobID) // a packed job has no logs
		entries = slices.Concat(entries, rebuilt.Files, rebuilt.EarlierFiles)
	}
	for _, entry := range entries {
		names = append(names, entry.Log, entry.Log+".zst", entry.Log+".gz", entry.Summary)
	}
	archive := strings.TrimSuffix(manifest.Name(m.JobID), ".manifest.json") + ".zip"
	names = append(names, archive, m.MergedSummary+".before", m.MergedSummary, manifest.Name(m.JobID))
	return append(slices.DeleteFunc(names, func(name string) bool { return name == o.file }), o.file)
}
