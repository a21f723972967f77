package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/command"
	"github.com/jobmon/jobmon/internal/explain"
	"github.com/jobmon/jobmon/internal/human"
	"github.com/jobmon/jobmon/internal/locate"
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

// load finds and merges a job, and tells what it could not read.
func (s *source) load(cmd *cobra.Command, args []string) (explain.Job, error) {
	found, err := s.find(args)
	if err != nil {
		return explain.Job{}, err
	}
	job, err := s.settings.Load(found)
	tell(cmd, job.Notes)
	return job, err
}

func tell(cmd *cobra.Command, notes []error) {
	for _, note := range notes[:min(len(notes), mostNotes)] {
		command.Note(cmd, "%v", note)
	}
	if more := len(notes) - mostNotes; more > 0 {
		command.Note(cmd, "and %s like these", human.Count(more, "more file"))
	}
}
