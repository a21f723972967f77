package prom

import (
	"maps"
	"slices"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

func (e *Exposition) addNode(l labels, job live.Job, n live.Node) {
	e.add("node_up", "1 if the node is running; 0 if it is starting, silent or finished.", l, truth(new(n.State == live.Running)))
	if n.LastSeen > 0 {
		e.add("node_last_seen_timestamp_seconds", "The time of the node's latest sample, start or end, in Unix seconds.", l, &n.LastSeen)
	}
	if n.Sample != nil {
		for id := range metric.Count {
			switch m := id.Metric(); {
			case m.AddsUp():
				e.addMetric("node_", m, l, m.Of(n.Sample))
			case m.Scope == metric.OfHost:
				e.addMetric("", m, l, m.Of(n.Sample))
			}
		}
	}
	if n.Disk != nil {
		e.addFilesystems(l, n.Disk.Filesystems)
	}
	if n.Fabric != nil {
		e.addPorts(l, n.Fabric.Ports)
	}
	e.addGPUs(l, job, n)
}

func (e *Exposition) addFilesystems(node labels, filesystems []schema.Filesystem) {
	for _, f := range filesystems {
		l := node.with("path", f.Path)
		e.add("host_filesystem_size_bytes", "The size of a file system that the job uses.", l, count(f.TotalBytes))
		e.add("host_filesystem_available_bytes", "What a user can still write there, quotas aside.", l, count(f.AvailableBytes))
	}
}

func (e *Exposition) addPorts(node labels, ports []schema.FabricPort) {
	for _, port := range ports {
		l := node.with("port", port.Name)
		e.add("host_fabric_port_active", "1 if the InfiniBand, RoCE or Slingshot port is active.", l, truth(new(port.State == "ACTIVE")))
		e.add("host_fabric_port_rate_bytes_per_second", "The port's link rate.", l, metric.Optional(metric.Value(port.RateGbitPerSec)*1e9/8))
		for _, counter := range slices.Sorted(maps.Keys(port.Errors)) {
			e.add("host_fabric_port_errors_total", "The rise in one of the port's error counters.", l.with("counter", counter), count(port.Errors[counter]))
		}
	}
}
