package export

import (
	"context"
	"fmt"
	"io"
	"iter"
	"runtime"
	"slices"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/view/progress"
	"github.com/jobmon/jobmon/schema"
)

// jobsInChunk are one core's work at a time.
const jobsInChunk = 16

// Job is the little that is kept of each job until its rows are written.
type Job struct {
	Path string
	Open func() (locate.Job, error)
	Read func() (history.Job, error)
	// HasGPUs is true if its summary lists any.
	HasGPUs bool

	identity schema.Identity
	lineage  schema.Lineage
	month    string
	samples  uint64
	noGPUs   bool // for certain: logger-rs's summary does not say
}

// Describe returns a Job, with Path, Open and Read for the caller to set.
func Describe(j history.Job) Job {
	job := Job{
		identity: j.Identity, lineage: j.Lineage, samples: j.SamplesTotal,
		HasGPUs: len(j.GPUs) > 0, noGPUs: len(j.GPUs) == 0 && !isLoggerRS(j.Merged),
	}
	if !j.End.IsZero() {
		job.month = j.End.Format("2006-01")
	}
	return job
}

// weight is the job's share of the work, in samples.
func (j Job) weight(table Table) int64 {
	if table == Jobs {
		return jobWeight
	}
	return int64(min(j.samples, 1<<32)) + 1
}

// jobWeight is how many samples take about as long as a job's row.
const jobWeight = 10

// An Exporter writes one table of some jobs.
type Exporter struct {
	Table   Table
	Parquet bool // or CSV
	// ForTerminal escapes what in CSV could move the cursor.
	ForTerminal bool
	Bar         *progress.Bar
	// Note is told what cannot be read, from any goroutine.
	Note func(error)
}

// begin returns the jobs that can have rows.
func (e *Exporter) begin(jobs []Job) []Job {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j Job) bool { return e.Table == GPUs && j.noGPUs })
	e.Bar.Stage("Exporting")
	for _, job := range jobs {
		e.Bar.Work().Expect(job.weight(e.Table))
	}
	return jobs
}

// Stream writes the table to w, and returns the number of rows.
func (e *Exporter) Stream(ctx context.Context, w io.Writer, jobs []Job) (rows int, err error) {
	if e.Table == Profile {
		return e.writeProfile(ctx, w, e.begin(jobs))
	}
	return e.write(ctx, w, e.Table.columns(), e.begin(jobs), true)
}

// write uses all cores, or else just its own.
func (e *Exporter) write(ctx context.Context, w io.Writer, columns []column, jobs []Job, allCores bool) (rows int, err error) {
	var file format
	if e.Parquet {
		file = newParquet(w, e.Table, columns)
	} else if file, err = newCSV(w, columns, e.ForTerminal); err != nil {
		return 0, err
	}
	do := func(piece work) batch {
		rows := file.batch()
		piece(rows)
		return rows
	}
	const mostCoresDecoding = 4 // more would decode faster than rows are encoded
	batches := parallel.Map(e.cut(jobs, min(runtime.GOMAXPROCS(0)/2, mostCoresDecoding)), 2, do)
	if !allCores {
		batches = func(yield func(batch) bool) { e.cut(jobs, 1)(func(piece work) bool { return yield(do(piece)) }) }
	}
	for b := range batches {
		if err := context.Cause(ctx); err != nil {
			return rows, err
		}
		if err := file.write(b); err != nil {
			return rows, err
		}
		rows += b.rows()
	}
	return rows, file.close()
}

func (e *Exporter) cut(jobs []Job, cores int) iter.Seq[work] {
	return func(yield func(work) bool) {
		if e.Table != Jobs {
			for _, job := range jobs {
				if !e.cutJob(job, cores, yield) {
					return
				}
			}
			return
		}
		for some := range slices.Chunk(jobs, jobsInChunk) {
			if !yield(func(to batch) { e.addJobs(to, some) }) {
				return
			}
		}
	}
}

func (e *Exporter) addJobs(to batch, jobs []Job) {
	for _, job := range jobs {
		if read, err := job.Read(); err != nil {
			e.Note(fmt.Errorf("%w; left out", err))
		} else {
			to.add(rowOfJob(read, job.Path))
		}
		e.Bar.Work().Done(jobWeight)
	}
}
