package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/view/export"
	"github.com/jobmon/jobmon/internal/view/text"
)

// exportFlags are what export was asked for.
type exportFlags struct {
	format, output string
	jobs, gpus     bool
	filter         *filterFlags
}

func exportCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [JOB | DIR]",
		Short: "Write samples or jobs as a CSV or Parquet table, or a profile for pprof",
		Long: `Write a table as CSV or Parquet: a row for each sample of each node; with --gpus,
for each GPU in each sample; with --jobs, for each job. What was not measured is
null. With --format pprof, write where the CPU time went, for go tool pprof.

A directory stands for every job in and below it that passes the filters. As
Parquet it becomes a directory, PATH/project=P/month=M/part-N.parquet, unless
PATH ends in .parquet. An earlier export at PATH is replaced whole.

JOB is any file of a job, or a job's or an array's id to look up in --dir. With
neither, it is the newest job in --dir; with --jobs or a filter, all of them.`,
		Example: `  jobsum export 1234 > samples.csv
  jobsum export 1234 --gpus -o gpus.parquet
  jobsum export 1234 --format pprof -o 1234.pprof
  jobsum export --jobs /scratch/ab12 --rates nci-gadi -o jobs.csv
  jobsum export /scratch/ab12 --since 2026-03 --format parquet -o lake/samples`,
		Args: cobra.MaximumNArgs(1),
	}
	var f exportFlags
	cmd.Flags().StringVar(&f.format, "format", "", "the `FORMAT`: csv, parquet or pprof (default: as PATH ends, else csv)")
	cmd.Flags().StringVarP(&f.output, "output", "o", "-", "write to `PATH`; - is standard output")
	var named []string // by --jobs=DIR, which is how some write --jobs DIR
	cmd.Flags().BoolFunc("jobs", "a row for each job", func(text string) error {
		if f.jobs = text != "false"; f.jobs && text != "true" {
			named = append(named, text)
		}
		return nil
	})
	cmd.Flags().BoolVar(&f.gpus, "gpus", false, "a row for each GPU in each sample")
	f.filter = addFilters(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args = append(args, named...); len(args) > 1 {
			return errors.New("name one job or directory")
		}
		exporter, err := f.exporter(cmd)
		if err != nil {
			return err
		}
		return cli.Failed(f.run(cmd, source, args, exporter))
	}
	return cmd
}

func (f *exportFlags) namesParquetFile() bool {
	return strings.HasSuffix(strings.ToLower(f.output), ".parquet")
}

func (f *exportFlags) exporter(cmd *cobra.Command) (*export.Exporter, error) {
	e := &export.Exporter{Table: export.Samples, Parquet: f.format == "parquet" || f.format == "" && f.namesParquetFile()}
	e.ForTerminal = f.output == "-" && text.ScreenOf(cmd.OutOrStdout(), func(string) string { return "" }).Height > 0
	pprof := f.format == "pprof" || f.format == "" && strings.HasSuffix(f.output, ".pprof")
	switch {
	case !slices.Contains([]string{"", "csv", "parquet", "pprof"}, f.format):
		return nil, errors.New("--format takes csv, parquet or pprof")
	case f.output == "":
		return nil, errors.New("-o takes a path, or - for standard output")
	case e.Parquet && e.ForTerminal:
		return nil, errors.New("a terminal cannot show Parquet; give -o PATH")
	case pprof && e.ForTerminal:
		return nil, errors.New("a terminal cannot show pprof's format; give -o PATH")
	case pprof && (f.jobs || f.gpus):
		return nil, errors.New("--jobs and --gpus are tables, and pprof is a profile; export one at a time")
	case pprof:
		e.Table = export.Profile
	case f.jobs && f.gpus:
		return nil, errors.New("--jobs and --gpus are two tables; export one at a time")
	case f.jobs:
		e.Table = export.Jobs
	case f.gpus:
		e.Table = export.GPUs
	}
	return e, nil
}

func (f *exportFlags) run(cmd *cobra.Command, source *source, args []string, e *export.Exporter) (err error) {
	scan := startScan(cmd, source)
	defer scan.Bar.Stop()
	var jobs []export.Job
	many := len(args) == 0 && (f.jobs || f.filter.given) || len(args) == 1 && isDir(args[0])
	if many {
		jobs, err = f.allJobs(scan, source, args)
	} else {
		jobs, err = f.namedJobs(scan, source, args)
	}
	if err != nil {
		return err
	}
	if len(jobs) == 0 { // and an earlier export is not replaced with nothing
		return f.filter.none(source, args)
	}
	if e.Bar, e.Note = scan.Bar, scan.note; e.ForTerminal {
		scan.Bar.Stop()
	}
	var rows int
	if f.output == "-" {
		rows, err = e.Stream(cmd.Context(), cmd.OutOrStdout(), jobs)
	} else {
		// So that Ctrl-C leaves no draft behind. A second one ends the program.
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		go func() { <-ctx.Done(); stop() }()
		write := e.File
		if e.Parquet && (many && !f.namesParquetFile() || isDir(f.output) || strings.HasSuffix(f.output, "/")) {
			write = e.Hive
		}
		rows, err = write(ctx, f.output, jobs)
	}
	switch {
	case err != nil:
	case rows == 0:
		scan.note(fmt.Errorf("the table of %s has no rows", e.Table))
	case e.Table == export.Samples && slices.ContainsFunc(jobs, func(j export.Job) bool { return j.HasGPUs }):
		scan.note(errors.New("the GPUs are in a table of their own: export again with --gpus"))
	}
	return err
}

func (f *exportFlags) allJobs(s *scan, source *source, args []string) ([]export.Job, error) {
	dirs, err := source.dirs(args, f.filter.User != nil)
	if err != nil {
		return nil, err
	}
	again := s.Reader
	again.Work = nil // the exporter moves the bar
	return slices.Collect(history.Scan(s.Reader, dirs, f.filter.Filter, func(j history.Job) export.Job {
		job, entry := export.Describe(j), j.Entry
		job.Path, job.Open, job.Read = entry.Path(), entry.Open, func() (history.Job, error) { return again.Read(entry) }
		return job
	}, s.note)), nil
}

func (f *exportFlags) namedJobs(s *scan, source *source, args []string) (jobs []export.Job, err error) {
	found, err := s.findAll(source, args)
	if err != nil {
		return nil, err
	}
	type result struct {
		history.Job
		found locate.Job
		err   error
	}
	s.Bar.Stage(readingJobs)
	s.Expect(len(found))
	for r := range parallel.Map(slices.Values(found), 1, func(job locate.Job) result {
		loaded, err := s.Load(job)
		return result{loaded, job, err}
	}) {
		s.Bar.Aside(func() { printNotes(s.cmd, s.unreported(r.Notes)) })
		switch {
		case r.err != nil && len(found) == 1:
			return nil, r.err
		case r.LogsGone && !f.jobs && len(found) == 1:
			return nil, fmt.Errorf("job %s has no samples to export; --jobs exports its summary", r.JobID)
		case r.err != nil:
			s.note(fmt.Errorf("job %s: %w; left out", r.found.Manifest.JobID, r.err))
		case f.filter.Passes(r.Job):
			job := export.Describe(r.Job)
			job.Path = r.found.Path()
			job.Open, job.Read = func() (locate.Job, error) { return r.found, nil }, func() (history.Job, error) { return r.Job, nil }
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}
