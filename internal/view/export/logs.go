package export

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
)

// samplesInChunk are one core's work at a time.
const samplesInChunk = 100

// work adds some rows to a batch. Pieces of work are done in any order.
type work func(batch)

// cutJob cuts a job's logs into work, with one open at a time. It reports whether to go on.
func (e *Exporter) cutJob(job Job, cores int, yield func(work) bool) bool {
	task := e.Bar.Work().Task(job.weight(e.Table))
	defer task.Finish()
	found, err := job.Open()
	if err != nil {
		e.Note(fmt.Errorf("%w; left out", err))
		return true
	}
	fsys, anyLog := task.Reading(found.FS(), found.Manifest), false
	logs := logfile.Logs(found.Manifest)
	earlier := slices.IndexFunc(logs, func(log logfile.Log) bool { return !log.Current })
	for _, log := range slices.Concat(logs[max(earlier, 0):], logs[:max(earlier, 0)]) {
		cursor := &logfile.Cursor{Name: log.Log, JobID: found.Manifest.JobID, Cores: cores}
		if !e.cutLog(fsys, cursor, job, log.Hostname, yield) {
			return false
		}
		anyLog = anyLog || !cursor.Missing()
		for _, err := range append(cursor.Problems(), cursor.ClockStep()) {
			if err != nil {
				e.Note(locate.In(found.Dir, err))
			}
		}
	}
	if !anyLog && job.samples > 0 {
		e.Note(fmt.Errorf("the logs of job %s are gone from %s; left out", job.identity.JobID, found.Dir))
	}
	return true
}

func (e *Exporter) cutLog(fsys fs.FS, cursor *logfile.Cursor, job Job, hostname string, yield func(work) bool) bool {
	var chunk []sampleRow
	flush := func() bool {
		rows := chunk
		chunk = nil
		return yield(func(to batch) {
			for i := range rows {
				e.Table.addSample(to, &rows[i])
			}
		})
	}
	return cursor.Read(fsys, func(r *logfile.Record) bool {
		if r.Window == nil {
			return true
		}
		cpuSec, s := metric.Optional(metric.Round(r.Window.Increase(metric.CPUTime), 6)), r.Window.Sample
		if s == nil { // the last samples are lost, and the last row takes their CPU time
			if n := len(chunk); n > 0 {
				chunk[n-1].CPUCoreSeconds = opt.Sum(chunk[n-1].CPUCoreSeconds, cpuSec)
			}
			return true
		}
		if len(chunk) == samplesInChunk && !flush() {
			return false
		}
		// The job's identity, since a node may not have heard from the scheduler.
		s.Identity, s.Hostname = job.identity, cmp.Or(s.Hostname, hostname)
		row := sampleRow{time.UnixMilli(logfile.Millis(s.T)), s, job.lineage, cpuSec}
		row.Attempt = cmp.Or(r.Segment.Start.Attempt, min(row.Attempt, 1))
		chunk = append(chunk, row)
		return true
	}) && flush()
}
