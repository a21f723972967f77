package prom

import (
	"maps"
	"slices"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

func (e *Exposition) addNode(l labels, job live.Job, n live.Node, all []usage) {
	e.add("node_up", "1 if the node is running; 0 if it is starting, silent or finished.", l, truth(new(n.State == live.Running)))
	if n.LastSeen > 0 {
		e.add("node_last_seen_timestamp_seconds", "The time of the node's latest sample, start or end, in Unix seconds.", l, &n.LastSeen)
	}
	if n.Sample != nil {
		for _, u := range all {
			e.add("node_"+u.name, u.help, l, u.of(n.Sample))
		}
		e.addHost(l, &n.Sample.NodeState)
	}
	if n.Disk != nil {
		e.addFilesystems(l, n.Disk.Filesystems)
	}
	if n.Fabric != nil {
		e.addPorts(l, n.Fabric.Ports)
	}
	e.addGPUs(l, job, n)
}

func (e *Exposition) addHost(l labels, s *schema.NodeState) {
	const help = "The share of the whole node's CPU time in a mode, in the last window."
	e.add("host_cpu_ratio", help, l.with("mode", "user"), ratio(s.NodeCPUUserPct))
	e.add("host_cpu_ratio", help, l.with("mode", "system"), ratio(s.NodeCPUSystemPct))
	e.add("host_cpu_ratio", help, l.with("mode", "iowait"), ratio(s.NodeCPUIOWaitPct))
	e.add("host_cpu_ratio", help, l.with("mode", "steal"), ratio(s.NodeCPUStealPct))
	e.add("host_load1", "The whole node's load average over one minute.", l, s.NodeLoad1)
	e.add("host_memory_used_bytes", "The whole node's memory that is not available to new work.", l, metric.Float(s.NodeMemUsedBytes))
	e.add("host_memory_size_bytes", "The whole node's memory.", l, metric.Float(s.NodeMemTotalBytes))
	e.add("host_cpu_temperature_celsius", "The hottest CPU package.", l, s.CPUTempC)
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
		e.add("host_fabric_port_active", "1 if the InfiniBand or RoCE port is active.", l, truth(new(port.State == "ACTIVE")))
		e.add("host_fabric_port_rate_bytes_per_second", "The port's link rate.", l, times(port.RateGbitPerSec, 1e9/8))
		for _, counter := range slices.Sorted(maps.Keys(port.Errors)) {
			e.add("host_fabric_port_errors_total", "The rise in one of the port's error counters.", l.with("counter", counter), count(port.Errors[counter]))
		}
	}
}
