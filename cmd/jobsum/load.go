package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/atomicfile"
	"github.com/jobmon/jobmon/internal/command"
	"github.com/jobmon/jobmon/internal/human"
	"github.com/jobmon/jobmon/internal/locate"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

const mostNotes = 10

// source is where jobs are looked for.
type source struct{ dir, user string }

type job struct {
	locate.Job
	merged schema.Merged
	// saved is true if merged was read from its file, the nodes' files being gone.
	saved bool
}

// load finds and merges the job that args name, and tells what it could not read.
func (s *source) load(cmd *cobra.Command, args []string) (j job, err error) {
	if j.Job, err = locate.Find(append(args, "")[0], s.dir, s.user); err != nil {
		return j, err
	}
	merged, trouble := summary.FromLogs(os.DirFS(j.Dir), j.Manifest)
	for _, err := range trouble {
		j.Notes = append(j.Notes, locate.In(j.Dir, err))
	}
	for _, note := range j.Notes[:min(len(j.Notes), mostNotes)] {
		command.Note(cmd, "%v", note)
	}
	if more := len(j.Notes) - mostNotes; more > 0 {
		command.Note(cmd, "and %s like these", human.Count(more, "more file"))
	}
	if j.merged = merged; len(merged.Attempts) > 0 {
		return j, nil
	}
	saved, err := summary.ReadMerged(os.DirFS(j.Dir), j.Manifest.MergedSummary)
	switch {
	case err == nil && saved.NumNodesReporting > 0:
		command.Note(cmd, "no node's files can be read; this is the merged summary as it was saved")
		j.merged, j.saved = saved, true
	case len(trouble) > 0:
		return j, errors.New("no node's files can be read")
	case err != nil && (len(j.Manifest.Files) == 0 || !errors.Is(err, fs.ErrNotExist)):
		return j, locate.In(j.Dir, err)
	}
	return j, nil
}

func noteCoverage(cmd *cobra.Command, m schema.Merged) {
	if len(m.NodesMissing) > 0 {
		command.Note(cmd, "missing, and in no total: %s", human.List(m.NodesMissing))
	}
	if len(m.NodesPartial) > 0 {
		command.Note(cmd, "partial, counted up to the last sample: %s", human.List(m.NodesPartial))
	}
}

// save writes the merged summary. One that knew of nodes whose files have since
// gone, to a purge of scratch space perhaps, is the only record of them.
func (j job) save(cmd *cobra.Command, path string) error {
	old, err := summary.ReadMerged(os.DirFS(j.Dir), j.Manifest.MergedSummary)
	if err == nil && hostsIn(old) > hostsIn(j.merged) {
		if err := os.Rename(path, path+".before"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		command.Note(cmd, "the earlier summary had more nodes, and is kept as %s.before", path)
	}
	return atomicfile.WriteJSON(path, j.merged)
}

func hostsIn(m schema.Merged) (hosts int) {
	for _, attempt := range m.Attempts {
		hosts += len(attempt.Hosts)
	}
	return max(hosts, m.NumNodesReporting)
}

func printPath(cmd *cobra.Command, path string) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), human.Text(path))
	return err
}
