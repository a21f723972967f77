package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/command"
	"github.com/jobmon/jobmon/internal/explain"
	"github.com/jobmon/jobmon/internal/human"
	"github.com/jobmon/jobmon/internal/locate"
	"github.com/jobmon/jobmon/internal/progress"
)

const mostNotes = 10

// source is where jobs are looked for, and how they are read.
type source struct {
	dir, user string
	settings  explain.Settings
}

// find returns the job that a command's arguments name.
func (s *source) find(args []string) (locate.Job, error) {
	return locate.Find(cmp.Or(args...), s.dir, s.user)
}

// findOne is find, but does not let one task pass for its whole array.
// Slurm gives an array the id of one of its tasks.
func (s *source) findOne(cmd *cobra.Command, args []string) (locate.Job, error) {
	name := cmp.Or(args...)
	found, err := s.find(args)
	if name == "" {
		return found, err
	}
	switch tasks, _ := locate.Array(name, s.dir, s.user); { // its error would be find's
	case len(tasks) == 1:
		return tasks[0], nil
	case len(tasks) > 1 && err != nil:
		return found, fmt.Errorf("%s is an array, and this takes one task; name one, such as %s", name, human.ShellWord(tasks[0].Manifest.JobID))
	case len(tasks) > 1:
		command.Note(cmd, "%s is also an array of %d tasks; this is only the one with that id", name, len(tasks))
	}
	return found, err
}

// load finds and merges a job.
func (s *source) load(cmd *cobra.Command, args []string) (explain.Job, error) {
	found, err := s.findOne(cmd, args)
	if err != nil {
		return explain.Job{}, err
	}
	return read(cmd, found, s.settings.Load)
}

// read loads a job behind a progress bar, and tells what could not be read.
func read(cmd *cobra.Command, found locate.Job, load func(locate.Job) (explain.Job, error)) (explain.Job, error) {
	bar := startReading(cmd, 1)
	job, err := load(bar.Task(progress.JobSize).Job(found))
	bar.Stop()
	tell(cmd, job.Notes)
	return job, err
}

func startReading(cmd *cobra.Command, jobs int) *progress.Bar {
	bar := startBar(cmd)
	bar.Stage("Reading")
	bar.Expect(int64(jobs) * progress.JobSize)
	return bar
}

func tell(cmd *cobra.Command, notes []error) {
	for _, note := range notes[:min(len(notes), mostNotes)] {
		command.Note(cmd, "%v", note)
	}
	if more := len(notes) - mostNotes; more > 0 {
		command.Note(cmd, "and %s like these", human.Count(more, "more file"))
	}
}
