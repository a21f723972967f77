package tables

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/view/text"
)

// Requests puts each kind's request on a page, and then how the requests would have done.
func Requests(page *text.Page, kinds []*sizing.Kind) {
	if len(kinds) == 0 {
		return
	}
	columns := []text.Column{
		{Title: "NAME", Clip: true}, {Title: "USER", Clip: true}, {Title: "TOOL", Drop: 4}, {Title: "RUNS", Right: true}, {Title: "NODES", Right: true},
		{Title: "CPUS", Right: true}, {Title: "MEMORY", Right: true}, {Title: "PEAK", Right: true, Drop: 2},
		{Title: "TIME", Right: true}, {Title: "LONGEST", Right: true, Drop: 3}, {Title: "SU SAVED", Right: true, Drop: 1},
	}
	manyUsers := slices.ContainsFunc(kinds, func(k *sizing.Kind) bool { return k.User != kinds[0].User })
	manyNodes := slices.ContainsFunc(kinds, func(k *sizing.Kind) bool { return k.Nodes > 1 })
	seconds := func(sec uint64) string { return human.Seconds(float64(sec)) }
	var rows [][]string
	var all, earlier sizing.Score
	for _, k := range kinds {
		var user, nodes, saved string
		if manyUsers {
			user = k.User
		}
		if manyNodes {
			nodes = strconv.Itoa(k.Nodes)
		}
		if x := k.Backtest.SUSaved; x != nil && *x < 0 {
			saved = "-" + su(-*x)
		} else if x != nil {
			saved = su(*x)
		}
		rows = append(rows, []string{
			k.Text, user, k.Tool, strconv.Itoa(k.Runs), nodes, fromTo(k.Booked.NCPUs, k.NCPUs, strconv.Itoa),
			fromTo(k.Booked.MemBytes, k.MemBytes, human.Bytes), fromTo(0, k.Largest.MemBytes, human.Bytes),
			fromTo(k.Booked.WalltimeSec, k.WalltimeSec, limit), fromTo(0, k.Largest.WalltimeSec, seconds), saved,
		})
		all.Add(k.Backtest.Score)
		earlier.Add(k.Backtest.EarlierOnly)
	}
	page.Table(columns, rows)
	page.Blank()
	for _, k := range kinds {
		if manyUsers {
			page.Section(k.Text+" of "+k.User, k.Notes...)
		} else {
			page.Section(k.Text, k.Notes...)
		}
	}
	page.Blank()
	page.Line("With these requests, " + score(all))
	if earlier.Runs > 0 {
		page.Line("Sized only by the runs before each, " + score(earlier))
	}
	page.Line("For lines to paste, add --format sbatch, pbs, nextflow or snakemake.")
}

// fromTo spells what is advised, after what was booked if that differs. Zero is unknown.
func fromTo[N int | uint64](booked, advised N, as func(N) string) string {
	switch {
	case advised == 0:
		return absent
	case booked == 0 || as(booked) == as(advised):
		return as(advised)
	}
	return as(booked) + " -> " + as(advised)
}

// limit spells a time limit as people write one.
func limit(sec uint64) string {
	switch {
	case sec%3600 == 0:
		return fmt.Sprintf("%dh", sec/3600)
	case sec%60 == 0 && sec < 3600:
		return fmt.Sprintf("%dm", sec/60)
	}
	return human.Seconds(float64(sec))
}

func score(s sizing.Score) string {
	text := fmt.Sprintf("%d of %s would have run out of memory or time", s.WouldFail, human.Count(s.Runs, "run"))
	if s.SUSaved == nil {
		return text + "."
	}
	direction := "less"
	if *s.SUSaved < 0 {
		direction = "more"
	}
	return fmt.Sprintf("%s, and the cost would have been %s %s.", text, billing.SU(math.Abs(*s.SUSaved)), direction)
}
