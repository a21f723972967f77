package export

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// chunkBytes of a log are one core's work at a time.
const chunkBytes = 256 << 10

// work adds some rows to a batch. Pieces of work are done in any order, and
// then what each returned, unless that is nil, is called in theirs.
type work func(batch) (after func())

// nodeLog is one log that is being exported.
type nodeLog struct {
	*Exporter
	job       Job
	dir, name string
	hostname  string
	skipped   int
	firstSkip error
}

type numbered struct {
	ndjson.Line
	number int
}

// cutJob cuts a job's logs into work, with one open at a time. It reports whether to go on.
func (e *Exporter) cutJob(job Job, yield func(work) bool) bool {
	task := e.Bar.Work().Task(job.weight(e.Table))
	defer task.Finish()
	found, err := job.Open()
	if err != nil {
		e.Note(fmt.Errorf("%w; left out", err))
		return true
	}
	fsys, anyLog := task.Reading(found.FS(), found.Manifest), false
	for _, entry := range slices.Concat(found.Manifest.EarlierFiles, found.Manifest.Files) {
		text, name, err := logfile.Open(fsys, entry.Log, 0)
		if anyLog = anyLog || !errors.Is(err, fs.ErrNotExist); err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				e.Note(locate.In(found.Dir, err))
			}
			continue
		}
		log := &nodeLog{Exporter: e, job: job, dir: found.Dir, name: name, hostname: entry.Hostname}
		goOn := log.cut(text, yield)
		if _ = text.Close(); !goOn {
			return false
		}
	}
	if !anyLog && job.samples > 0 {
		e.Note(fmt.Errorf("the logs of job %s are gone from %s; left out", job.identity.JobID, found.Dir))
	}
	return true
}

func (l *nodeLog) cut(text io.Reader, yield func(work) bool) bool {
	var chunk []numbered
	lineage, size := l.job.lineage, 0
	flush := func() bool {
		lines, theirs := chunk, lineage
		chunk, size = nil, 0
		return yield(func(to batch) func() { return l.decode(to, lines, theirs) })
	}
	for lines := ndjson.NewScanner(text, ndjson.Position{}); ; {
		line, err := lines.Next()
		if err != nil {
			return flush() && yield(func(batch) func() { return func() { l.tell(err) } })
		}
		number := lines.Position().Line
		if line.Torn {
			number++
		}
		if !logfile.IsSample(line) && bytes.Contains(line.Text, []byte(schema.EventStart)) {
			decoded, _ := logfile.Decode(line) // a fault is told when its chunk is decoded
			if start, ok := decoded.(*schema.Start); ok {
				if !flush() {
					return false
				}
				lineage.Attempt = start.Attempt
			}
		}
		line.Text = bytes.Clone(line.Text)
		if chunk, size = append(chunk, numbered{line, number}), size+len(line.Text)+1; size >= chunkBytes && !flush() {
			return false
		}
	}
}

func (l *nodeLog) decode(to batch, lines []numbered, lineage schema.Lineage) (after func()) {
	var skipped int
	var first error
	for _, line := range lines {
		decoded, err := logfile.Decode(line.Line)
		if err != nil {
			if skipped++; first == nil {
				first = fmt.Errorf("%s:%d: %w", l.name, line.number, err)
			}
		}
		if sample, ok := decoded.(*schema.Sample); ok {
			// The job's, since a node may not have heard from the scheduler.
			sample.Identity, sample.Hostname = l.job.identity, cmp.Or(sample.Hostname, l.hostname)
			l.Table.addSample(to, sample, lineage)
		}
	}
	return func() { l.skipped, l.firstSkip = l.skipped+skipped, cmp.Or(l.firstSkip, first) }
}

// tell is given the error with which the log ended.
func (l *nodeLog) tell(end error) {
	if !errors.Is(end, io.EOF) {
		l.Note(locate.In(l.dir, logfile.FileError(l.name, end)))
	}
	switch {
	case l.skipped == 1:
		l.Note(locate.In(l.dir, fmt.Errorf("%w; skipped it", l.firstSkip)))
	case l.skipped > 1:
		l.Note(locate.In(l.dir, fmt.Errorf("%w; skipped it and %d more", l.firstSkip, l.skipped-1)))
	}
}
