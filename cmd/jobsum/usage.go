package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/view/export"
	"github.com/jobmon/jobmon/internal/view/tables"
	"github.com/jobmon/jobmon/internal/view/text"
)

func usageCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "usage [DIR]",
		Short: "Add up jobs by user, project, queue, name or month",
		Long: `Add up jobs by user, project, queue, name or month: core-hours used and
reserved, GPU-hours, energy, and with --rates, SU, idle SU and emissions.
Efficiency is the share of the booked CPUs that was used while they were measured,
as in ls. A large job weighs more than a small one. A job counts in the month in
which it ended.

` + aboutDIR,
		Example: `  jobsum usage /scratch/ab12 --by user --rates nci-gadi
  jobsum usage --by name --since 2026-03 --until 2026-04   what ended in March
  jobsum usage --by project,month --since 2026-01 --until 2027-01 --csv`,
		Args: cobra.MaximumNArgs(1),
	}
	keys := strings.Join(history.UsageKeys(), ", ")
	by := cmd.Flags().StringSlice("by", []string{"user"}, "group by `KEY`, or by several with commas: "+keys)
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(history.UsageKeys(), cobra.ShellCompDirectiveNoFileComp)) // it exists
	filter := addFilters(cmd.Flags())
	asJSON := cmd.Flags().Bool("json", false, "print an array of rows")
	asCSV := cmd.Flags().Bool("csv", false, "print the same rows as CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		unused := slices.DeleteFunc(history.UsageKeys(), func(key string) bool { return slices.Contains(*by, key) })
		if len(*by) == 0 || len(*by)+len(unused) != len(history.UsageKeys()) {
			return fmt.Errorf("--by takes one of %s, or several with commas, such as project,month", keys)
		}
		dirs, err := source.dirs(args, true)
		if err != nil {
			return cli.Failed(err)
		}
		source.settings.BareCost = true
		scan, usage := startScan(cmd, source), history.Usage{By: strings.Join(*by, ",")}
		for row := range history.Scan(scan.Reader, dirs, filter.Filter, history.RowOf, scan.note) {
			usage.Add(row)
		}
		if scan.Bar.Stop(); usage.All.Jobs == 0 {
			cli.Note(cmd, "%v", filter.none(source, args))
		}
		if *asJSON {
			return cli.Failed(atomicfile.Encode(cmd.OutOrStdout(), usage.Totals()))
		}
		if *asCSV {
			return cli.Failed(export.CSV(cmd.OutOrStdout(), usage.Totals(), tableScreen(cmd).Height > 0, unused...))
		}
		page := text.NewPage(tableScreen(cmd))
		tables.Usage(page, &usage, source.settings.Rates.Charges())
		return cli.Failed(page.Print(cmd.OutOrStdout()))
	}
	return cmd
}
