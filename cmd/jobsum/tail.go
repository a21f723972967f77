package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/query"
	"github.com/jobmon/jobmon/internal/job/work"
	"github.com/jobmon/jobmon/internal/view/progress"
	"github.com/jobmon/jobmon/series"
)

func tailCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tail [JOB]",
		Short: "Print a job's time series, one JSON object for each bucket",
		Long: `Print a job's time series, one JSON object for each bucket. A bucket ends at its
"t", and holds each node's time-weighted mean, summed over the nodes. Compare
"nodes_reporting" with "nodes_expected" before you take a fall for a dip.

A TIME is Unix seconds, a date such as 2026-03-02T09:30:00Z, or a time ago such
as -10m.

` + aboutJOB,
		Example: `  jobsum tail 1234 --bucket 1m | jq -c '[.t, .cpu_pct_sum, .nodes_reporting]'
  jobsum tail 1234 --after -5m --follow`,
		Args: cobra.MaximumNArgs(1),
	}
	var text query.Text
	cmd.Flags().StringVar(&text.Bucket, "bucket", "5s", "make each bucket `D` long, such as 0.5, 30s or 1h")
	cmd.Flags().StringVar(&text.After, "after", "", "only buckets that end after `TIME`")
	cmd.Flags().StringVar(&text.Before, "before", "", "only buckets that end at or before `TIME`")
	cmd.Flags().StringVar(&text.Limit, "limit", "", "stop after `N` buckets")
	follow := cmd.Flags().BoolP("follow", "f", false, "print each bucket when it is complete, until the job ends")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q, err := text.Parse(time.Now())
		if err != nil {
			return fmt.Errorf("--%w", err)
		}
		job, err := source.findOne(cmd, args)
		if err != nil {
			return cli.Failed(err)
		}
		printNotes(cmd, job.Notes)
		return cli.Failed(tail(cmd, job, q, *follow))
	}
	return cmd
}

func tail(cmd *cobra.Command, job locate.Job, q query.Query, follow bool) error {
	var bar *progress.Bar
	if !follow && isFile(cmd.OutOrStdout()) { // what goes down a pipe may come out on the bar's terminal
		bar = startReading(cmd, 1)
		job = bar.Work().Task(work.JobSize).Job(job)
	}
	defer bar.Stop()
	notes := 0
	q.Trouble = func(err error) {
		if notes++; notes <= mostNotes {
			bar.Aside(func() { cli.Note(cmd, "%v", locate.In(job.Dir, err)) })
		}
	}
	read := series.Read
	if follow {
		read = series.Follow
	}
	out, printed := json.NewEncoder(human.JSONWriter(cmd.OutOrStdout())), false
	for bucket := range q.Limited(read(cmd.Context(), job.FS(), job.Manifest, q.Options)) {
		if err := out.Encode(bucket); err != nil {
			return err
		}
		printed = true
	}
	if bar.Stop(); notes > mostNotes {
		cli.Note(cmd, "and %s like these", human.Count(notes-mostNotes, "more file"))
	}
	if printed || !q.After.IsZero() || !q.Before.IsZero() {
		return nil
	}
	if notes > 0 {
		return errors.New("no sample can be read")
	}
	cli.Note(cmd, "job %s has no samples: it is yet to start, or its logs are gone", job.Manifest.JobID)
	return nil
}

func isFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
