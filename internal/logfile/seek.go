package logfile

import (
	"errors"
	"io"
	"io/fs"
	"math"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// shortestSearch is in bytes. Less is as quickly read as searched.
const shortestSearch = 64 << 10

// SkipTo lets the cursor pass over samples that end before a time, in Unix milliseconds,
// so that the last minute of a long log costs no more than the first. It still reads
// every job_start. A segment's totals stay right, but its events are not all seen.
func (c *Cursor) SkipTo(millis int64) { c.seekTo = millis }

// seek searches once in each stretch of the log that has one start and one clock. It reports whether the cursor moved.
func (c *Cursor) seek(text io.Reader, record any) (moved bool) {
	from, isSample := record.(*schema.Sample)
	if !isSample || !c.maySeek || c.record.Logged != record {
		return false
	}
	c.maySeek = false
	wanted := c.seekTo + Millis(c.clock.ahead)
	file, seekable := text.(io.ReaderAt)
	if !seekable || Millis(from.T) >= wanted {
		return false
	}
	for low, high := c.position.Offset, sizeOf(text); high-low > shortestSearch; {
		middle := low + (high-low)/2
		sample, offset := sampleAfter(file, middle, high)
		if sample == nil || Millis(sample.T) > wanted || !SameJob(sample.JobID, c.JobID) || !inOneRun(from, sample) {
			high = middle
			continue
		}
		low, moved = offset, true
		c.position.Offset, c.lineUnknown = offset, true
	}
	return moved
}

// sampleAfter returns the first whole sample between two offsets, and an offset just before it.
func sampleAfter(file io.ReaderAt, from, to int64) (*schema.Sample, int64) {
	lines, offset := newLineReader(io.NewSectionReader(file, from, to-from), ndjson.Position{Offset: from}), from
	for e := range lines.decoded(1) {
		// The first line may be only the end of one.
		if sample, ok := e.record.(*schema.Sample); ok && offset > from && !e.line.Torn {
			return sample, offset
		}
		offset = e.after.Offset
	}
	return nil, 0
}

// inOneRun keeps a search from passing a job_start, which gives the attempt. logger-rs has no attempts.
func inOneRun(a, b *schema.Sample) bool {
	if metric.Inherited(a) || metric.Inherited(b) {
		return metric.Inherited(a) == metric.Inherited(b)
	}
	return math.Abs((a.T-*a.ElapsedSec)-(b.T-*b.ElapsedSec)) < leastStepSec
}

// ErrCompressed is the error of [ReadEnd] for a log whose end can be reached only by reading all of it.
var ErrCompressed = errors.New("the log is compressed")

// An EndFold takes the records near the end of a log.
type EndFold interface {
	// Reset forgets all records: a longer stretch of the log is about to be read.
	Reset()
	Add(*Record)
	// Enough reports whether nothing before the records so far is needed.
	Enough() bool
}

// ReadEnd reads ever longer stretches at the end of a log, up to 16 MiB, until the fold
// has enough. Of a run of samples it may give only the first and the last.
func ReadEnd(fsys fs.FS, name, jobID string, fold EndFold) error {
	const firstStretch, longestStretch = 64 << 10, 16 << 20 // the first holds a minute of most logs
	text, found, err := Open(fsys, name, 0)
	if err != nil {
		return err
	}
	defer text.Close()
	size := sizeOf(text)
	if size < 0 {
		return ErrCompressed
	}
	add := func(r *Record) bool { fold.Add(r); return true }
	for stretch, skim := int64(firstStretch), true; ; {
		from := max(size-stretch, 0)
		if _, err := text.(io.Seeker).Seek(from, io.SeekStart); err != nil {
			return FileError(found, err)
		}
		c := Cursor{JobID: jobID, skim: skim, passFirst: from > 0, found: found}
		fold.Reset()
		c.scan(io.LimitReader(text, size-from), add)
		c.finish(add)
		switch {
		case skim && (c.skipped > 0 || c.otherJob != nil): // the sample before that line is needed
			skim = false
		case c.err != nil || fold.Enough() || from == 0 || stretch >= longestStretch:
			return c.err
		default:
			stretch *= 4
		}
	}
}

// LastStart returns the job_start of a log's last segment, or nil. Where that line is
// lost, a sample stands in for it.
func LastStart(fsys fs.FS, name, jobID string) (start *schema.Start) {
	c := Cursor{Name: name, JobID: jobID, skim: true}
	c.Read(fsys, func(r *Record) bool {
		if logged, ok := r.Logged.(*schema.Start); ok {
			start = logged
		} else if sample, ok := r.Logged.(*schema.Sample); ok && start == nil {
			start = &schema.Start{Identity: sample.Identity, Hostname: sample.Hostname}
		}
		return true
	})
	return start
}
