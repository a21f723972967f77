// Package finalize ends a job: it waits for the other nodes, merges their
// summaries, and words the three closing lines.
package finalize

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// Job is a job's files in a directory.
type Job struct {
	Dir string
	schema.Manifest
}

// Open reads the job's manifest as it is now.
func Open(dir, jobID string) (Job, error) {
	dircache.Refresh(dir)
	m, err := manifest.Read(os.DirFS(dir), manifest.Name(jobID))
	return Job{Dir: dir, Manifest: m}, err
}

// ManifestPath returns where the job's manifest is.
func (j Job) ManifestPath() string { return filepath.Join(j.Dir, manifest.Name(j.JobID)) }

// MergedPath returns where the job's merged summary is, or will be.
func (j Job) MergedPath() string { return filepath.Join(j.Dir, j.MergedSummary) }

// IsMerged reports whether the merged summary exists.
func (j Job) IsMerged() bool { return exists(j.MergedPath()) }

// Await waits until the named nodes (nil for all) have finished, or until the
// deadline. One that has no log is waited for only until startBy. It returns
// the job as it is then: a node may have joined under another name.
func (j Job) Await(names []string, startBy, deadline time.Time) Job {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	finished := map[string]bool{}
	isPending := func(e schema.NodeFiles) bool {
		if names != nil && !wanted[nodeName(e)] || finished[e.Log] {
			return false
		}
		finished[e.Log] = j.hasFinished(e)
		return !finished[e.Log] && (time.Now().Before(startBy) || j.hasStarted(e))
	}
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, 250*time.Millisecond) {
		if !slices.ContainsFunc(j.Files, isPending) || time.Now().After(deadline) {
			return j
		}
		time.Sleep(pause)
		if now, err := Open(j.Dir, j.JobID); err == nil {
			j = now
		}
	}
}

// HasLeader reports whether the first node has started.
func (j Job) HasLeader() bool { return len(j.Files) > 0 && j.hasStarted(j.Files[0]) }

// AwaitLeader waits for the first node to close its log, and returns its exit.
func (j Job) AwaitLeader(deadline time.Time) (exit schema.Exit, finished bool) {
	j.Await([]string{nodeName(j.Files[0])}, time.Time{}, deadline)
	return j.exitOf(j.Files[0])
}

func nodeName(entry schema.NodeFiles) string { return cmp.Or(entry.NodeName, entry.Hostname) }

// IsOver reports whether every node that started has finished.
func (j Job) IsOver() bool { return !slices.ContainsFunc(j.Files, j.isRunning) }

// Unfinished names the nodes that have started and not finished.
func (j Job) Unfinished() (hosts []string) {
	for _, entry := range j.Files {
		if j.isRunning(entry) {
			hosts = append(hosts, entry.Hostname)
		}
	}
	return hosts
}

func (j Job) isRunning(entry schema.NodeFiles) bool {
	return j.hasStarted(entry) && !j.hasFinished(entry)
}

func (j Job) hasStarted(entry schema.NodeFiles) bool { return exists(filepath.Join(j.Dir, entry.Log)) }

func (j Job) hasFinished(entry schema.NodeFiles) bool {
	_, finished := j.exitOf(entry)
	return finished
}

func (j Job) exitOf(entry schema.NodeFiles) (exit schema.Exit, finished bool) {
	var state struct {
		schema.Exit
		Partial bool `json:"partial"`
		Attempt int  `json:"attempt"`
	}
	err := logfile.ReadJSON(os.DirFS(j.Dir), entry.Summary, &state)
	return state.Exit, err == nil && !state.Partial && state.Attempt == j.Attempt
}

// Merge writes the merged summary from the node summaries.
func (j Job) Merge() (schema.Merged, error) {
	merged, problems := summary.FromSummaries(os.DirFS(j.Dir), j.Manifest)
	if err := atomicfile.WriteJSON(j.MergedPath(), merged); err != nil {
		return merged, err
	}
	if len(problems) > 0 {
		return merged, problems[0]
	}
	return merged, nil
}

// Merged reads the merged summary that another process wrote.
func (j Job) Merged() (schema.Merged, error) {
	return summary.ReadMerged(os.DirFS(j.Dir), j.MergedSummary)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
