// Package pack moves a finished job's files into its archive, in an order of
// steps in which a crash loses nothing.
package pack

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/work"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// deadAfter is the silence after which logs with no end are taken for a killed
// job's. It is long because a node, or its file system, can stall.
const deadAfter = time.Hour

// The reasons for which a job is left as it is.
var (
	ErrRunning = errors.New("is still running, as far as its files tell")
	ErrNoLogs  = errors.New("has no node's files to pack")
)

// A Packer packs jobs, several at once if need be.
type Packer struct {
	Settings load.Settings
	Now      time.Time
	// DryRun changes nothing.
	DryRun bool
	Work   *work.Counter

	compressor archive.Compressor
	sweeper    sweeper
	// before is called ahead of each change to the directory. Tests stop there.
	before func(step string)
}

// New returns a Packer.
func New(settings load.Settings, now time.Time) (*Packer, error) {
	compressor, err := archive.NewCompressor()
	return &Packer{Settings: settings, Now: now, compressor: compressor, before: func(string) {}}, err
}

// Result is what packing a job did.
type Result struct {
	Path string
	// Files were removed, or would be; none if the job was packed already.
	Files int
	// Before is their size, with that of an earlier archive. After is the archive's, or 0 in a dry run.
	Before, After int64
}

// job is one job while it is packed.
type job struct {
	*originals
	manifest                  schema.Manifest
	manifestName, archiveName string
	files                     *archive.Files // the originals and any earlier archive, as one
	logs, summaries           []string       // the loose ones
	merged                    []byte
	mergedIsNew               bool
}

// Pack replaces a job's manifest, logs and node summaries with its archive.
func (p *Packer) Pack(found locate.Job) (Result, error) {
	checking, packing := p.Work.Task(work.JobSize/4), p.Work.Task(work.JobSize*3/4)
	defer checking.Finish()
	defer packing.Finish()
	dir, err := os.OpenRoot(found.Dir)
	if err != nil {
		return Result{}, logfile.FileError(found.Dir, err)
	}
	defer func() { _ = dir.Close() }() // each file was synced by itself
	j, err := listFiles(dir, found.Manifest)
	if err != nil {
		return Result{}, locate.In(found.Dir, err)
	}
	if !p.DryRun {
		p.sweeper.sweep(found.Dir, dir, slices.Collect(maps.Keys(j.seen)))
	}
	result := Result{Path: filepath.Join(found.Dir, j.archiveName), Files: len(j.loose())}
	if result.Files == 0 && j.seen[j.archiveName] != nil && j.seen[j.manifest.MergedSummary] != nil {
		return result, nil
	}
	for _, name := range j.present(append(j.loose(), j.archiveName)...) {
		result.Before += j.seen[name].Size()
	}
	found.Manifest, found.Notes = j.manifest, nil
	if err := p.checkFinished(j, found.Through(checking.Reading(j.files, j.manifest))); err != nil || p.DryRun {
		return result, err
	}
	if result.After, err = p.replace(j, packing.Reading(j.files, j.manifest)); err != nil {
		return result, locate.In(found.Dir, err)
	}
	return result, nil
}

// listFiles takes note of the job's files before any is read, so that a change to one is noticed.
func listFiles(dir *os.Root, m schema.Manifest) (*job, error) {
	j := &job{originals: newOriginals(dir), manifest: m, manifestName: manifest.Name(m.JobID), archiveName: archive.Name(m.JobID)}
	j.files = archive.Over(j.originals, j.archiveName)
	for _, name := range []string{j.manifestName, j.archiveName} {
		if err := j.add(name); err != nil {
			return nil, err
		}
	}
	if _, err := j.files.Members(); err != nil {
		return nil, err
	}
	if current, err := manifest.Read(j.files, j.manifestName); err == nil && manifest.Name(current.JobID) == j.manifestName {
		j.manifest = current
	}
	for _, entry := range slices.Concat(j.manifest.Files, j.manifest.EarlierFiles) {
		forms := []string{entry.Log, entry.Log + ".zst", entry.Log + ".gz"}
		for _, name := range append(forms, entry.Summary) {
			if _, twice := j.seen[name]; twice || isCompressed(entry.Log) || isCompressed(entry.Summary) {
				return nil, fmt.Errorf("%s: it lists %s twice, or a file under its compressed name", j.manifestName, name)
			}
			if err := j.add(name); err != nil {
				return nil, err
			}
		}
		// Only the first form is read, so only it may be removed.
		forms = j.present(forms...)
		j.logs, j.summaries = append(j.logs, forms[:min(len(forms), 1)]...), append(j.summaries, j.present(entry.Summary)...)
	}
	if j.owner != nil {
		// It is made again if it is another user's, and says nothing of who may read the logs.
		mode, last := j.mode, j.last
		_ = j.add(j.manifest.MergedSummary)
		j.mode, j.last = mode, last
	}
	return j, nil
}

func isCompressed(name string) bool { return logfile.Plain(name) != name }

// loose returns the files to remove. The manifest is last: while it is there, readers look for the others.
func (j *job) loose() []string { return slices.Concat(j.logs, j.summaries, j.present(j.manifestName)) }

// checkFinished goes by the logs, since a merged summary can be made at any time.
func (p *Packer) checkFinished(j *job, found locate.Job) error {
	loaded, err := p.Settings.Load(found)
	if err != nil && len(loaded.Notes) > 0 {
		return loaded.Notes[0]
	} else if err != nil && j.owner != nil {
		return err
	}
	m := &loaded.Merged
	switch {
	case !loaded.Saved && p.mayBeRunning(j, m):
		return fmt.Errorf("job %s %w: a node has not ended, and they changed within the hour", m.JobID, ErrRunning)
	case loaded.Saved || len(m.Attempts) == 0:
		return fmt.Errorf("job %s %w", j.manifest.JobID, ErrNoLogs)
	}
	return j.chooseMerged(m)
}

// mayBeRunning also looks at the end of each loose log itself, whatever a summary says of it.
func (p *Packer) mayBeRunning(j *job, m *schema.Merged) bool {
	lastSample, _ := time.Parse(schema.TimeLayout, m.TEnd)
	if silence := min(p.Now.Sub(lastSample), p.Now.Sub(j.last)); silence >= max(deadAfter, outcome.SilentAfter(m)) {
		return false
	}
	if len(m.NodesMissing) > 0 {
		// They may yet start, unless this attempt has been merged without them.
		if saved, err := summary.ReadMerged(j.originals, j.manifest.MergedSummary); err != nil || saved.Attempt < j.manifest.Attempt {
			return true
		}
	}
	ends := live.Read(j.originals, j.manifest, p.Now)
	isEmpty := func(log string) bool { return j.seen[log].Size() == 0 } // its logger has only just made it
	return len(m.NodesPartial)+ends.Count(live.Running)+ends.Count(live.Silent) > 0 || slices.ContainsFunc(j.logs, isEmpty)
}

// replace removes nothing until the archive has been synced, read back and put in place.
func (p *Packer) replace(j *job, files fs.FS) (size int64, err error) {
	var writer *archive.Writer
	p.before("write the archive")
	draft, err := j.writeDraft(j.archiveName, func(w io.Writer) error {
		writer = p.compressor.NewWriter(w)
		return j.fill(writer, files)
	})
	if err != nil {
		return 0, err
	}
	defer func() { _ = j.dir.Remove(draft) }() // it is gone if all went well
	p.before("verify the archive")
	info, err := j.dir.Lstat(draft)
	if err == nil {
		err = writer.Verify(j.dir.FS(), draft)
	}
	if err != nil {
		return 0, logfile.FileError(j.archiveName, err)
	}
	p.before("publish the archive")
	if err := j.check(slices.Collect(maps.Keys(j.seen))...); err != nil {
		return 0, err
	}
	if err := j.publish(draft, j.archiveName); err != nil {
		return 0, err
	}
	if j.mergedIsNew {
		p.before("write the merged summary")
		if err := j.saveMerged(); err != nil {
			return 0, err
		}
	}
	for _, name := range j.loose() {
		if err := j.remove(name, p.before); err != nil {
			return 0, err
		}
	}
	return info.Size(), nil
}
