// Jobmon-probe takes readings for a jobmon logger: those that can hang or crash (NVML), and those that
// need large libraries (HTTP). Each source gets its own process.
package main

import (
	"fmt"
	"os"

	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/internal/collect/nvml"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
)

const help = `jobmon-probe reads GPUs and Prometheus endpoints for jobmon, which starts it when
it is needed. Keep it beside jobmon, or on PATH.

This build: ` + nvml.Support + `.

Usage:
  jobmon-probe --version

Examples:
  jobmon check                                 what would be measured here
  jobmon check --scrape localhost:8000/metrics
`

// The arguments are read by hand, since cobra would add to every probe's memory.
func main() {
	argument := "--help"
	if len(os.Args) > 1 {
		argument = os.Args[1]
	}
	switch argument {
	case wire.ServeFlag:
		if err := serve(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case "--version":
		fmt.Printf("jobmon-probe %s (%s)\n", version.Number, nvml.Support)
	case "--help", "-h":
		fmt.Print(help)
	default:
		fmt.Fprintf(os.Stderr, "jobmon-probe: unknown argument %q; see jobmon-probe --help\n", argument)
		os.Exit(2)
	}
}
