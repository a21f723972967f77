package export

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A Table says what a row is.
type Table string

// The tables.
const (
	Samples Table = "samples"
	GPUs    Table = "gpus"
	Jobs    Table = "jobs"
	// Profile is written in pprof's format. Only Stream and File take it.
	Profile Table = "profile"
)

type sampleRow struct {
	Time time.Time `json:"time"`
	*schema.Sample
	schema.Lineage
	// CPUCoreSeconds is the CPU time since the row before, so a job's rows add up to its total.
	CPUCoreSeconds *float64 `json:"cpu_core_seconds"`
}

type gpuRow struct {
	Time time.Time `json:"time"`
	schema.Identity
	Hostname string  `json:"hostname"`
	T        float64 `json:"t"`
	DtSec    float64 `json:"dt_sec"`
	// ReadT is the GPU's own t: a sample repeats the latest reading.
	ReadT float64 `json:"read_t"`
	*schema.GPU
	schema.Lineage
	IsNodeScoped bool `json:"gpu_is_node_scoped"`
}

type jobRow struct {
	*schema.Merged
	State             string   `json:"state"`
	MeasuredCoreHours *float64 `json:"measured_core_hours"`
	IdleCoreHours     *float64 `json:"idle_core_hours"`
	GPUHours          *float64 `json:"gpu_hours"`
	GPUUtilPctAvg     *float64 `json:"gpu_util_pct_avg"`
	CoversBooking     bool     `json:"covers_booking"`
	Path              string   `json:"path"`
}

// columns leaves out what is the same in every file, what another table has, and the keys in without.
func (t Table) columns(without ...string) (columns []column) {
	of := map[Table]reflect.Type{Samples: reflect.TypeFor[sampleRow](), GPUs: reflect.TypeFor[gpuRow](), Jobs: reflect.TypeFor[jobRow]()}[t]
	without = append(without, "event", "schema")
	if t == Samples {
		without = append(without, "gpu_utilization", "gpu_memory_used", "gpu_temperature", "gpu_power")
		for _, c := range columnsOf(reflect.TypeFor[schema.GPUInventory](), "", nil) {
			without = append(without, c.name)
		}
	}
	needs := needs(t)
	for _, c := range columnsOf(of, "", nil) {
		if !slices.Contains(without, c.name) && !strings.HasPrefix(c.name, "notes_") {
			if c.needs = needs[c.name]; t == Samples {
				c.metrics = placeholdersIn(c.name)
			}
			columns, without = append(columns, c), append(without, c.name)
		}
	}
	return columns
}

func rowOfJob(job history.Job, path string) row {
	amounts := history.AmountsOf(job.Merged)
	fields := &jobRow{job.Merged, job.State, amounts.MeasuredCoreHours, amounts.IdleCoreHours, amounts.GPUHours, metric.GPUBusyPct(job.Merged), history.CoversBooking(job.Merged), path}
	return row{of: reflect.ValueOf(fields).Elem(), lacks: jobLacks(job.Merged)}
}

// addSample adds the rows that a sample gives.
func (t Table) addSample(to batch, r *sampleRow) {
	s, at, lineage := r.Sample, r.Time, r.Lineage
	if t == Samples {
		to.add(row{reflect.ValueOf(r).Elem(), sampleLacks(s), s})
		return
	}
	gpus := metric.NamedGPUs(s)
	for i := range gpus {
		to.add(row{of: reflect.ValueOf(&gpuRow{at, s.Identity, s.Hostname, s.T, s.DtSec, gpus[i].T, &gpus[i], lineage, s.GPUIsNodeScoped}).Elem()})
	}
}

// A format writes a table to one file.
type format interface {
	// batch is safe for concurrent use, so that rows are encoded on all cores.
	batch() batch
	write(batch) error
	close() error
}

type batch interface {
	add(row)
	rows() int
}
