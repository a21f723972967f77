package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/view/tables"
	"github.com/jobmon/jobmon/internal/view/text"
)

func usageCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "usage [DIR]",
		Short: "Add up jobs by user, project, queue or name",
		Long: `Add up jobs by user, project, queue or name: core-hours used and reserved,
GPU-hours, and with --rates, SU and idle SU. Efficiency is the share of the booked
CPUs that was used while they were measured, as in ls. A large job weighs more
than a small one.

` + aboutDIR,
		Example: `  jobsum usage /scratch/ab12 --by user --rates nci-gadi
  jobsum usage --by name --since 2026-03 --until 2026-04   what ended in March
  jobsum usage --by project --json`,
		Args: cobra.MaximumNArgs(1),
	}
	keys := strings.Join(history.Groupings(), ", ")
	by := cmd.Flags().String("by", "user", "group by `KEY`: "+keys)
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(history.Groupings(), cobra.ShellCompDirectiveNoFileComp)) // it exists
	filter := addFilters(cmd.Flags())
	asJSON := cmd.Flags().Bool("json", false, "print an array of rows")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !slices.Contains(history.Groupings(), *by) {
			return fmt.Errorf("--by takes one of %s", keys)
		}
		dirs, err := source.dirs(args, true)
		if err != nil {
			return cli.Failed(err)
		}
		source.settings.BareCost = true
		scan, usage := startScan(cmd, source), history.Usage{By: *by}
		for row := range history.Scan(scan.Reader, dirs, filter.Filter, history.RowOf, scan.note) {
			usage.Add(row)
		}
		if scan.Bar.Stop(); usage.All.Jobs == 0 {
			cli.Note(cmd, "%v", filter.none(source, args))
		}
		if *asJSON {
			return cli.Failed(atomicfile.Encode(cmd.OutOrStdout(), usage.Totals()))
		}
		page := text.NewPage(tableScreen(cmd))
		tables.Usage(page, &usage, source.settings.Rates != nil)
		return cli.Failed(page.Print(cmd.OutOrStdout()))
	}
	return cmd
}
