// Package check implements "jobmon check". It reports what would be measured here,
// what would not, and how to fix that. It changes nothing.
package check

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// The statuses of a check.
const (
	OK      = "ok"
	Warning = "warning" // something will be missing
	Failed  = "failed"  // nothing will be measured
)

// Report is what "jobmon check --json" prints.
type Report struct {
	Hostname      string  `json:"hostname"`
	LoggerVersion string  `json:"logger_version"`
	Checks        []Check `json:"checks"`
}

// Check is one finding.
type Check struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Scope   string `json:"scope,omitempty"`
	Found   string `json:"found"`
	Missing string `json:"missing,omitempty"`
	Fix     string `json:"fix,omitempty"`
	// Readings are there for GPUs, and for a Cray's energy and fabric.
	Readings []Reading `json:"readings,omitempty"`
}

// Run checks the plan p. listErr is what was wrong with its node list, if anything.
func Run(p *config.Plan, listErr error, env scheduler.Env) Report {
	queryErr := p.Ask(env)
	checks := []Check{checkScheduler(p, queryErr), checkBooking(p), checkNodes(p, listErr, env)}
	checks = append(checks, checkSources(p.SamplerConfig(os.Getuid()))...)
	checks = append(checks, checkProbes(p.ProbeConfig(env))...)
	checks = append(checks, checkDetails(p.Disabled)...)
	return Report{Hostname: p.Host, LoggerVersion: version.Number, Checks: append(checks, checkOutput(p))}
}

// checkDetails lists the sources that need nothing of the node, and so are shown only if they are disabled.
func checkDetails(off []string) (checks []Check) {
	for _, source := range []struct{ name, gives string }{
		{sampler.DisableScripts, "the names of interpreters' scripts"},
		{schema.SourceSteps, "the time, CPU and memory of each step"},
		{schema.SourceWaits, "what a stalled job waits in"},
	} {
		if slices.Contains(off, source.name) {
			checks = append(checks, disabled(source.name, source.gives))
		}
	}
	return checks
}

// Has reports whether any check came out as status.
func (r Report) Has(status string) bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == status })
}

// Write prints the report for people. Findings with one cause share its fix.
func (r Report) Write(w io.Writer) error {
	var page strings.Builder
	firstWith := map[string]string{}
	for _, c := range r.Checks {
		fmt.Fprintf(&page, "%-8s %-13s %s\n", c.Status, c.Name, human.Text(c.Found))
		if c.Missing != "" {
			fmt.Fprintf(&page, "%23smissing: %s\n", "", c.Missing)
		}
		if first, said := firstWith[c.Fix]; said {
			fmt.Fprintf(&page, "%23sfix: as for %s\n", "", first)
		} else if c.Fix != "" {
			firstWith[c.Fix] = c.Name
			fmt.Fprintf(&page, "%23sfix: %s\n", "", human.Text(c.Fix))
		}
		writeReadings(&page, c.Readings)
	}
	_, err := io.WriteString(w, page.String())
	return err
}

func (c Check) warn(missing, fix string) Check {
	c.Status, c.Missing, c.Fix = Warning, missing, fix
	return c
}
