package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/work"
	"github.com/jobmon/jobmon/internal/view/progress"
)

const (
	mostNotes        = 10
	readingJobs      = "Reading jobs"
	lookingForTheJob = "Looking for the job"
)

// source is where jobs are looked for, and how they are read.
type source struct {
	dir, user string
	settings  load.Settings
}

// lookup returns the job or the array that a command's arguments name.
func (s *source) lookup(cmd *cobra.Command, args []string, peek locate.Peek) (locate.Named, error) {
	defer startLooking(cmd).Stop()
	return locate.Lookup(cmp.Or(args...), s.dir, s.user, peek)
}

// findOne is lookup for a command that takes one job.
func (s *source) findOne(cmd *cobra.Command, args []string) (locate.Job, error) {
	defer startLooking(cmd).Stop()
	return locate.Find(cmp.Or(args...), s.dir, s.user)
}

func startLooking(cmd *cobra.Command) *progress.Bar {
	bar := startBar(cmd)
	bar.Stage(lookingForTheJob)
	return bar
}

// load finds and merges a job.
func (s *source) load(cmd *cobra.Command, args []string) (load.Job, error) {
	found, err := s.findOne(cmd, args)
	if err != nil {
		return load.Job{}, err
	}
	return read(cmd, found, s.settings.Load)
}

// read loads a job behind a progress bar, and tells what could not be read.
func read(cmd *cobra.Command, found locate.Job, load func(locate.Job) (load.Job, error)) (load.Job, error) {
	bar := startReading(cmd, 1)
	job, err := load(bar.Work().Task(work.JobSize).Job(found))
	bar.Stop()
	printNotes(cmd, job.Notes)
	return job, err
}

func startReading(cmd *cobra.Command, jobs int) *progress.Bar {
	bar := startBar(cmd)
	bar.Stage("Reading")
	bar.Work().Expect(int64(jobs) * work.JobSize)
	return bar
}

func printNotes(cmd *cobra.Command, notes []error) {
	for _, note := range notes[:min(len(notes), mostNotes)] {
		cli.Note(cmd, "%v", note)
	}
	if more := len(notes) - mostNotes; more > 0 {
		cli.Note(cmd, "and %s like these", human.Count(more, "more file"))
	}
}
