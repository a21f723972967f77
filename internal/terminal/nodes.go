package terminal

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/jobmon/jobmon/internal/human"
	"github.com/jobmon/jobmon/schema"
)

const mostNodeRows = 16

func nodeTable(page *strings.Builder, m schema.Merged) {
	table := tabwriter.NewWriter(page, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { _, _ = fmt.Fprintln(table, "  "+strings.Join(cells, "\t")) } // a Builder does not fail
	row("NODE", "TIME", "CPU USE", "WORKING", "PEAK", "END")
	for _, n := range m.PerNode[:min(len(m.PerNode), mostNodeRows)] {
		use, working, peak := "n/a", "n/a", "n/a"
		if n.CPUScope != "" && n.CPUs > 0 {
			use = fmt.Sprintf("%s of %d", human.Percent(n.CPUEfficiencyPctAvg), n.CPUs)
		}
		if n.MemWorkingPeakBytes != nil {
			working = human.Bytes(*n.MemWorkingPeakBytes)
		}
		if n.MemScope != "" {
			peak = human.Bytes(n.MemPeakBytes)
		}
		row(human.Text(n.Hostname), human.Seconds(n.DurationSec), use, working, peak, nodeEnd(n))
	}
	_ = table.Flush()
	if more := len(m.PerNode) - mostNodeRows; more > 0 {
		fmt.Fprintf(page, "  and %s: see --json\n", human.Count(more, "more node"))
	}
}

func nodeEnd(n schema.MergedNode) string {
	if n.Partial {
		return "partial"
	}
	return schema.ExitOf(n.ExitStatus).ExitReason
}
