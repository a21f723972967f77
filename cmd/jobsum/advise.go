package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/view/request"
	"github.com/jobmon/jobmon/internal/view/tables"
	"github.com/jobmon/jobmon/internal/view/text"
)

func adviseCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "advise [DIR]",
		Short: "Give one request for each kind of job, from all its runs",
		Long: `Give one request for each kind of job, from all its runs. Runs are grouped by user
and name, without numbers and sample names, or by Nextflow's process or Snakemake's
rule. The request serves the largest run, and is tested on the runs themselves.

` + aboutDIR,
		Example: `  jobsum advise /scratch/me --since 30d --rates nci-gadi
  jobsum advise --name 'align*' --format sbatch
  jobsum advise --format nextflow > resources.config
  jobsum advise --format snakemake > profile/config.yaml`,
		Args: cobra.MaximumNArgs(1),
	}
	formats := []string{"sbatch", "pbs", sizing.Nextflow, sizing.Snakemake}
	format := cmd.Flags().String("format", "", "print the requests in `FORMAT`: "+strings.Join(formats, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // it exists
	filter := addFilters(cmd.Flags())
	asJSON := cmd.Flags().Bool("json", false, "print an array of requests")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *format != "" && !slices.Contains(formats, *format) {
			return fmt.Errorf("--format takes one of %s; for JSON, use --json", strings.Join(formats, ", "))
		} else if *format != "" && *asJSON {
			return errors.New("give --json or --format, not both")
		}
		dirs, err := source.dirs(args, filter.User != nil)
		if err != nil {
			return cli.Failed(err)
		}
		scheduler := map[string]string{"sbatch": "slurm", "pbs": "pbs"}[*format]
		source.settings.BareCost = true
		scan := startScan(cmd, source)
		runs, entries := readRuns(scan, dirs, filter.Filter, scheduler != "")
		if scan.Bar.Stop(); len(runs) == 0 && *format != "" {
			return cli.Failed(filter.none(source, args))
		} else if len(runs) == 0 {
			cli.Note(cmd, "%v", filter.none(source, args))
		}
		switch kinds := sizing.Advise(runs); {
		case *asJSON:
			return cli.Failed(atomicfile.Encode(cmd.OutOrStdout(), kinds))
		case scheduler != "":
			return cli.Failed(printDirectives(cmd, scan.Reader, kinds, entries, scheduler))
		case *format != "":
			return cli.Failed(printForTool(cmd, kinds, *format))
		default:
			page := text.NewPage(tableScreen(cmd))
			tables.Requests(page, kinds)
			return cli.Failed(page.Print(cmd.OutOrStdout()))
		}
	}
	return cmd
}

// readRuns also says where each run is, if some are to be read again.
func readRuns(scan *scan, dirs []string, filter history.Filter, again bool) (runs []*sizing.Run, entries map[*sizing.Run]locate.Entry) {
	type found struct {
		run   *sizing.Run
		entry locate.Entry
	}
	keep := func(job history.Job) found { return found{sizing.RunOf(job.Merged, scan.Settings.Rates), job.Entry} }
	entries = map[*sizing.Run]locate.Entry{}
	for f := range history.Scan(scan.Reader, dirs, filter, keep, scan.note) {
		if runs = append(runs, f.run); again {
			entries[f.run] = f.entry
		}
	}
	return runs, entries
}

func printDirectives(cmd *cobra.Command, reader history.Reader, kinds []*sizing.Kind, entries map[*sizing.Run]locate.Entry, scheduler string) error {
	var scripts []string
	for _, k := range kinds {
		model, err := reader.Read(entries[k.Model()])
		if err != nil {
			return err
		}
		lines, how := k.Directives(model.Merged, reader.Settings.Rates, scheduler)
		scripts = append(scripts, request.Script(k, lines, how))
	}
	_, err := io.WriteString(cmd.OutOrStdout(), strings.Join(scripts, "\n"))
	return err
}

func printForTool(cmd *cobra.Command, all []*sizing.Kind, tool string) error {
	kinds, err := request.OfTool(all, tool)
	if err != nil {
		return err
	}
	write := request.Nextflow
	if tool == sizing.Snakemake {
		write, kinds = request.Snakemake, slices.DeleteFunc(kinds, func(k *sizing.Kind) bool { return !request.IsRule(k.Text) })
	}
	kept := map[*sizing.Kind]bool{}
	for _, k := range kinds {
		kept[k] = true
		for _, note := range k.Notes {
			cli.Note(cmd, "%s: %s", k.Text, note)
		}
	}
	var others []string
	for _, k := range all {
		if !kept[k] {
			others = append(others, k.Text)
		}
	}
	if others != nil {
		cli.Note(cmd, "left out, since they are not %s's: %s", tool, human.List(others))
	}
	if !slices.ContainsFunc(kinds, func(k *sizing.Kind) bool { return k.Request != sizing.Request{} }) {
		return fmt.Errorf("there is no request to give %s; to see what was found, leave out --format", tool)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), write(kinds))
	return err
}
