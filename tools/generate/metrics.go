package main

import (
	"bytes"
	"fmt"

	"github.com/jobmon/jobmon/internal/metric"
)

// metricsPage lists the metrics that the time series or the Prometheus output has, by scope.
func metricsPage() []byte {
	page := bytes.NewBufferString(`# Metrics

<!-- Generated from the table in internal/metric by "make generate". Change that, not this. -->

Each row gives a metric's key in [the log](keys.md), its key in [the time series](api.md#the-time-series), and its name for
[Prometheus](api.md#prometheus). In the series a counter is a rate: bytes a second, watts, or percent with 100 for each busy CPU.
For Prometheus a percentage is a ratio, and a NAME without "jobmon" is given for the job as ` + "`jobmon_job_NAME`" + ` and for each node as
` + "`jobmon_node_NAME`" + `.
`)
	for _, group := range []struct {
		scope metric.Scope
		title string
	}{
		{metric.OfJob, "The job"}, {metric.OfNodes, "Whole nodes, added up"}, {metric.OfHost, "One whole node"}, {metric.OfGPU, "One GPU"},
	} {
		fmt.Fprintf(page, "\n## %s\n\n| Meaning | Log | Series | Prometheus |\n|---|---|---|---|\n", group.title)
		for _, m := range metric.All() {
			if m.Scope != group.scope || m.Series+m.Prometheus == "" {
				continue
			}
			name := code(m.Prometheus)
			if !m.AddsUp() {
				name = code("jobmon_" + m.Prometheus)
			}
			if m.Mode != "" {
				name += " with `mode` " + code(m.Mode)
			}
			fmt.Fprintf(page, "| %s | %s | %s | %s |\n", m.Help, code(m.Key), code(m.Series), name)
		}
	}
	return page.Bytes()
}

func code(name string) string {
	if name == "" {
		return ""
	}
	return "`" + name + "`"
}
