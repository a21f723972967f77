package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/view/tables"
)

func lsCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ls [DIR]",
		Short: "List jobs, with their efficiency, cost and waste",
		Long: `List jobs, the latest first, with their outcome, size, efficiency, memory peak,
cost and waste. The last two are in SU with --rates, and else in core-hours. An
array is one row, with the least and the most of its tasks.

` + aboutDIR,
		Example: `  jobsum ls /scratch/ab12 --since 7d
  jobsum ls --rates nci-gadi --sort waste --limit 10   the jobs that wasted most
  jobsum ls --outcome failed,timeout --name 'train*'
  jobsum ls --array 1234                               each task of an array`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	filter := addFilters(flags)
	var keys []string
	for _, order := range history.Orders() {
		keys = append(keys, order.Names[0])
	}
	sortBy := flags.String("sort", keys[0], "sort by `KEY`, the largest or least efficient first: "+strings.Join(keys, ", "))
	_ = cmd.RegisterFlagCompletionFunc("sort", cobra.FixedCompletions(keys, cobra.ShellCompDirectiveNoFileComp)) // it exists
	reverse := flags.Bool("reverse", false, "sort the other way round")
	limit := flags.Int("limit", 0, "print only the first `N` rows")
	tasks := flags.Bool("tasks", false, "give each task of every array a row")
	asJSON := flags.Bool("json", false, "print an array of rows")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if filter.Array != "" && !flags.Changed("sort") {
			*sortBy = "id"
		}
		order, known := history.OrderNamed(*sortBy)
		if !known {
			return fmt.Errorf("--sort takes one of %s", strings.Join(keys, ", "))
		}
		if *limit < 0 {
			return errors.New("--limit takes a number from 1, or 0 for all")
		}
		dirs, err := source.dirs(args, filter.User != nil)
		if err != nil {
			return cli.Failed(err)
		}
		source.settings.BareCost = true
		scan := startScan(cmd, source)
		rows := history.Scan(scan.Reader, dirs, filter.Filter, history.RowOf, scan.note)
		if !*tasks && filter.Array == "" {
			rows = history.Folded(rows)
		}
		// Only what will be printed is kept of each row.
		priced := source.settings.Rates.Charges()
		lines, objects := history.NewRanking[tables.Line](order, *reverse, *limit), history.NewRanking[[]byte](order, *reverse, *limit)
		var packer jsonPacker
		debug.SetGCPercent(50) // it has few pointers, and is quick to go through
		found := false
		for row := range rows {
			if found = true; *asJSON {
				objects.Add(row, packer.pack(row))
			} else {
				lines.Add(row, tables.LineOf(row, priced))
			}
		}
		if scan.Bar.Stop(); !found {
			cli.Note(cmd, "%v", filter.none(source, args))
		}
		if *asJSON {
			return cli.Failed(packer.printList(cmd.OutOrStdout(), objects.Sorted()))
		}
		return cli.Failed(tables.PrintList(cmd.OutOrStdout(), tableScreen(cmd), lines.Sorted(), priced))
	}
	return cmd
}
