package main

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/pack"
)

func packCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack [JOB | DIR --older-than TIME]",
		Short: "Fold a finished job into one archive",
		Long: `Fold a finished job's manifest, logs and node summaries into one zip beside its
merged summary, and print its path. The originals are removed only when it has
been synced and read back. A running job is refused.

Every jobsum command reads a packed job. A dashboard that tails .log files does
not: unzip and zstd -d give the files back.

` + aboutJOB,
		Example: `  jobsum pack 1234
  jobsum pack /scratch/ab12 --older-than 30d   every job in and below a directory`,
		Args: cobra.MaximumNArgs(1),
	}
	var age *time.Duration
	cmd.Flags().Func("older-than", "pack every job in and below DIR that ended more than `TIME` ago, such as 30d", func(text string) error {
		if text == "0" {
			text = "0s"
		}
		d, err := human.ParseWalltime(text)
		if age = &d; err != nil {
			return errors.New("write a time with its unit, such as 30d or 12h")
		}
		return nil
	})
	dryRun := cmd.Flags().Bool("dry-run", false, "print what would be packed, and change nothing")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scan := startScan(cmd, source)
		defer scan.Bar.Stop()
		packer, err := pack.New(source.settings, scan.Now)
		if err != nil {
			return cli.Failed(err)
		}
		packer.DryRun, packer.Work = *dryRun, scan.Work
		var jobs []opener
		if age == nil {
			if jobs, err = namedToPack(scan, source, args); err == nil && len(jobs) == 1 && len(args) == 1 && isDir(args[0]) {
				scan.note(errors.New("a directory stands for its newest job; add --older-than 0 for all that have ended"))
			}
		} else {
			jobs, err = oldToPack(scan, source, args, *age)
		}
		if err != nil {
			return cli.Failed(err)
		}
		return packAll(scan, packer, jobs, age != nil)
	}
	return cmd
}

type opener func() (locate.Job, error)

func namedToPack(s *scan, source *source, args []string) (jobs []opener, err error) {
	found, err := s.findAll(source, args)
	for _, job := range found {
		jobs = append(jobs, func() (locate.Job, error) { return job.Whole(), nil })
	}
	return jobs, err
}

// oldToPack does not read a job that is packed already.
func oldToPack(s *scan, source *source, args []string, age time.Duration) (jobs []opener, err error) {
	dirs, err := source.dirs(args, false)
	if err != nil {
		return nil, err
	}
	for job := range parallel.Map(history.Find(dirs, s.Work), 64, func(f *history.Found) opener {
		var job history.Job
		err := f.Err
		if err == nil && !f.Entry.IsLoose() {
			s.Skip()
			return nil
		} else if err == nil {
			job, err = s.Read(f.Entry)
		}
		switch {
		case err != nil:
			return func() (locate.Job, error) { return locate.Job{}, err }
		case s.Now.Sub(job.End) < age:
			return nil
		}
		return f.Entry.Open
	}) {
		if job != nil {
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

// packAll goes on after a failure. In a sweep, a job that cannot be packed yet is none.
func packAll(s *scan, packer *pack.Packer, jobs []opener, isSweep bool) error {
	s.Bar.Stage("Packing")
	s.Expect(len(jobs))
	var all pack.Result
	var packed, status int
	for result, err := range packEach(packer, jobs) {
		if err != nil {
			s.note(fmt.Errorf("%w; not packed", err))
			if !isSweep || !errors.Is(err, pack.ErrRunning) && !errors.Is(err, pack.ErrNoLogs) {
				status = cli.Failure
			}
			continue
		}
		if s.Bar.Aside(func() { err = printPath(s.cmd, result.Path) }); err != nil {
			return cli.Failed(err)
		}
		if result.Files > 0 {
			packed, all.Files, all.Before, all.After = packed+1, all.Files+result.Files, all.Before+result.Before, all.After+result.After
		}
	}
	what := fmt.Sprintf("%s: %s of %s", human.Count(packed, "job"), human.Count(all.Files, "file"), human.Bytes(uint64(all.Before)))
	switch s.Bar.Stop(); {
	case packed > 0 && packer.DryRun:
		cli.Note(s.cmd, "would pack %s", what)
	case packed > 0:
		cli.Note(s.cmd, "packed %s became %d of %s", what, packed, human.Bytes(uint64(all.After)))
	case status == 0 && !isSweep:
		cli.Note(s.cmd, "it is packed already")
	}
	return cli.Exit(status)
}

func packEach(packer *pack.Packer, jobs []opener) iter.Seq2[pack.Result, error] {
	type outcome struct {
		pack.Result
		err error
	}
	outcomes := parallel.Map(slices.Values(jobs), 16, func(open opener) (o outcome) {
		var job locate.Job
		if job, o.err = open(); o.err == nil {
			o.Result, o.err = packer.Pack(job)
		}
		return o
	})
	return func(yield func(pack.Result, error) bool) {
		outcomes(func(o outcome) bool { return yield(o.Result, o.err) })
	}
}
