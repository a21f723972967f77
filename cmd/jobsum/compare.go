package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/job/compare"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/internal/view/tables"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
)

func compareCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare A B [C...]",
		Short: "Put two runs side by side, or more as a scaling study",
		Long: `Put two runs side by side: time, efficiency, memory, GPUs, energy and cost, and
each phase whose name they share. More are a scaling study: each run's speed-up,
parallel efficiency, MPI share and cost, and the largest size that keeps an
efficiency of 70%. All runs are taken to have done the same work. For runs of one
size, it says what could explain the difference in time.

Each is a job's id, any of its files, or its directory.`,
		Example: `  jobsum compare 1234 1240
  jobsum compare --rates nci-gadi small/ large/
  jobsum compare --json 1234 1240 | jq .parallel_efficiency_pct
  jobsum compare --json 1234 1240 1251 | jq .recommended_ncpus
  jobsum compare cpus-*/ -o scaling.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return fmt.Errorf("compare takes two jobs or more, not %d", len(args))
			}
			return nil
		},
	}
	asJSON := cmd.Flags().Bool("json", false, "print the comparison for programs")
	output := cmd.Flags().StringP("output", "o", "", "also draw the study as a page, in `FILE`; with -, print only that")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *output == "-" && *asJSON {
			return errors.New("--json and -o - would both write to standard output")
		}
		path := *output
		if path != "-" && isDir(path) {
			path = filepath.Join(path, "scaling.html")
		} else if path != "" {
			if path, err = reportPath(path, ""); err != nil { // before the logs are read
				return cli.Failed(err)
			}
		}
		runs, err := loadRuns(cmd, source, args)
		if err == nil && path != "" {
			_, err = savePage(cmd, path, func(w io.Writer) error { return report.WriteStudy(w, compare.StudyOf(runs)) })
		}
		if err == nil && path != "-" {
			err = printComparison(cmd, runs, *asJSON)
		}
		return cli.Failed(err)
	}
	return cmd
}

func loadRuns(cmd *cobra.Command, source *source, args []string) (runs []*schema.Merged, err error) {
	for i := range args {
		job, err := source.load(cmd, args[i:i+1])
		if err != nil && len(args) == 2 {
			return nil, fmt.Errorf("%c: %w", 'A'+i, err)
		} else if err != nil {
			return nil, fmt.Errorf("run %d of %d: %w", i+1, len(args), err)
		}
		runs = append(runs, &job.Merged)
	}
	return runs, nil
}

func printComparison(cmd *cobra.Command, runs []*schema.Merged, asJSON bool) error {
	out := cmd.OutOrStdout()
	page := text.NewPage(text.ScreenOf(out, os.Getenv))
	switch pair := len(runs) == 2; {
	case asJSON && pair:
		return atomicfile.Encode(out, compare.Runs(runs[0], runs[1]))
	case asJSON:
		return atomicfile.Encode(out, compare.StudyOf(runs))
	case pair:
		tables.Comparison(page, compare.Runs(runs[0], runs[1]))
	default:
		page = text.NewPage(tableScreen(cmd))
		tables.Study(page, compare.StudyOf(runs))
	}
	return page.Print(out)
}
