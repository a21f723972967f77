// Package request writes the requests of package sizing as what their jobs are submitted with: lines for a job
// script, a Nextflow config or a Snakemake profile. A job's name never becomes code in any of them.
package request

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/sizing"
)

const mib = 1 << 20

// Script puts a kind's directives under comments that name it and explain them.
func Script(k *sizing.Kind, directives []string, how string) string {
	var out strings.Builder
	for _, comment := range slices.Concat([]string{fmt.Sprintf("For %s, from %s of %s.", k.Text, human.Count(k.Runs, "run"), k.User)}, k.Notes, []string{how}) {
		if comment != "" {
			fmt.Fprintln(&out, "#", human.Text(comment))
		}
	}
	for _, line := range directives {
		fmt.Fprintln(&out, line)
	}
	return out.String()
}

// OfTool returns the kinds that a tool submitted. If it named none of them, they may all be its, under names of the user's choice.
func OfTool(kinds []*sizing.Kind, tool string) ([]*sizing.Kind, error) {
	if !slices.ContainsFunc(kinds, func(k *sizing.Kind) bool { return k.Tool == tool }) {
		tool = ""
	}
	kinds = slices.DeleteFunc(slices.Clone(kinds), func(k *sizing.Kind) bool { return k.Tool != tool })
	slices.SortStableFunc(kinds, func(a, b *sizing.Kind) int { return strings.Compare(a.Text, b.Text) })
	for i := 1; i < len(kinds); i++ {
		if a, b := kinds[i-1], kinds[i]; a.Text == b.Text && a.User != b.User {
			return nil, fmt.Errorf("both %s and %s ran %s; choose one with --user", a.User, b.User, a.Text)
		}
	}
	return kinds, nil
}

// onEachNode returns a kind's request in the units that workflow tools take. Zero is unknown.
func onEachNode(k *sizing.Kind) (cpus int, memMiB, minutes uint64) {
	return k.NCPUs / k.Nodes, (k.MemBytes/uint64(k.Nodes) + mib - 1) / mib, (k.WalltimeSec + 59) / 60
}
