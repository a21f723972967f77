package export

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The keys that are inherited from logger-rs are always written, and hold a placeholder
// where nothing was measured. The metric table lists those of a sample's metrics. The rest are here.

func placeholdersIn(key string) (metrics []*metric.Metric) {
	for id := range metric.Count {
		if slices.Contains(strings.Fields(id.Metric().Placeholders), key) {
			metrics = append(metrics, id.Metric())
		}
	}
	return metrics
}

// lack is a set of things that a row may be without.
type lack uint

const (
	cpu lack = 1 << iota
	cpuset
	memory
	processes
	processIO
	network
	walltime
	bookedMemory
	nodes  // none has reported
	jobmon // logger-rs has no such key
	// These two are judged by the field itself.
	value // zero or empty is unknown
	name  // "unknown" is
)

func needs(t Table) map[string]lack {
	keysByNeed := map[lack]string{
		walltime:           `booked_walltime booked_walltime_sec`,
		bookedMemory:       `booked_mem booked_mem_bytes`,
		processes | jobmon: `n_procs_unreadable`,
		value:              `dt_sec interval_sec read_t attempt total_cpus system_percpu_pct tree_percpu_pct`,
		name:               `user_id project queue job_name hostname su_inputs_queue uuid name`,
	}
	if t == Jobs {
		maps.Copy(keysByNeed, map[lack]string{
			cpu:                   `cpu_core_seconds cpu_core_hours cpu_pct_sum_peak_max_node cpu_pct_sum_peak_sum_of_nodes`,
			cpu | cpuset:          `cpu_efficiency_pct_avg`,
			memory:                `mem_peak_bytes_max_node mem_peak_bytes_sum_of_nodes`,
			processes:             `n_procs_peak_max_node n_threads_peak_max_node major_faults_total minor_faults_total`,
			processes | processIO: `io_read_bytes_total io_write_bytes_total`,
			nodes | jobmon:        `lines_dropped`,
			nodes:                 `duration_sec`,
			walltime | nodes:      `walltime_efficiency_pct`,
			network:               `net_recv_bytes_total net_sent_bytes_total`,
		})
	}
	all := map[string]lack{}
	for need, keys := range keysByNeed {
		for key := range strings.FieldsSeq(keys) {
			all[key] = need
		}
	}
	return all
}

func (l *lack) when(lacking bool, what lack) {
	if lacking {
		*l |= what
	}
}

func sampleLacks(s *schema.Sample) (l lack) {
	l.when(s.BookedWalltimeSec == 0, walltime)
	l.when(s.BookedMemBytes == 0, bookedMemory)
	l.when(metric.Inherited(s), jobmon)
	l.when(math.IsNaN(metric.Processes.Metric().Of(s)), processes)
	return l
}

// isLoggerRS goes by keys that jobmon has whenever it measures anything of a job.
func isLoggerRS(m *schema.Merged) bool {
	return m.CPUScope != "" && m.CPUUserSec == nil && m.IOReadSyscallBytes == nil && m.MemWorkingPeakBytesMaxNode == nil
}

func jobLacks(m *schema.Merged) (l lack) {
	l.when(m.CPUScope == "", cpu)
	l.when(m.TotalCPUs == 0, cpuset)
	l.when(m.MemScope == "", memory)
	l.when(m.BookedWalltimeSec == 0, walltime)
	l.when(m.NumNodesReporting == 0, nodes)
	if isLoggerRS(m) {
		l |= jobmon
		l.when(m.IOReadBytesTotal|m.IOWriteBytesTotal == 0, processIO)
		return l
	}
	l.when(m.IOReadSyscallBytes == nil && m.NProcsPeakMaxNode == 0, processes)
	l.when(m.NetRecvBytesTotal|m.NetSentBytesTotal == 0 && !slices.ContainsFunc(m.Sources, func(s schema.SourceCoverage) bool {
		return s.Name == schema.SourceNetwork && s.Status == schema.StatusOK
	}), network)
	return l
}
