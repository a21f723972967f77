package request

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/sizing"
)

// Nextflow returns a config. A retry gets more memory and time, as pipelines expect. The kinds must be sorted by
// name, so that a process comes after a prefix of its name, and overrides it.
func Nextflow(kinds []*sizing.Kind) string {
	var out strings.Builder
	out.WriteString("process {\n")
	for _, k := range kinds {
		// No name goes in a comment, where Groovy would still read \u000a as the end of the line.
		fmt.Fprintf(&out, "    // From %s\n    withName: '%s' {\n", human.Count(k.Runs, "run"), selector(k.Name))
		cpus, memMiB, minutes := onEachNode(k)
		if cpus > 0 {
			fmt.Fprintf(&out, "        cpus = %d\n", cpus)
		}
		if memMiB%1024 != 0 {
			fmt.Fprintf(&out, "        memory = { %d.MB * task.attempt }\n", memMiB)
		} else if memMiB > 0 {
			fmt.Fprintf(&out, "        memory = { %d.GB * task.attempt }\n", memMiB/1024)
		}
		if minutes > 0 {
			fmt.Fprintf(&out, "        time = { %d.min * task.attempt }\n", minutes)
		}
		out.WriteString("    }\n")
	}
	return out.String() + "}\n"
}

// selector returns a regular expression for a process, as it is written between Groovy's single quotes.
func selector(name sizing.Name) string {
	var out strings.Builder
	for _, r := range name.Text {
		switch {
		case r == '_': // a job's name has this for the colon after a workflow too
			out.WriteString("[:_]")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == ' ':
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\\x{%x}`, r)
		}
	}
	if name.IsPrefix {
		out.WriteString(".*")
	}
	return out.String()
}
