// Package logfile is the only code that reads a log.
//
// A [Cursor] opens a log, decodes its lines and decides which of them count. It
// leaves out lines that are damaged, repeated or another job's. Its [Meter]
// divides the rest into segments, takes steps of the clock out of their times,
// and turns each sample into a [Window], with the increase of every counter. A
// [Track] cuts those windows at the edges of buckets that all of a job's nodes
// share. Every view is a fold over the result, so all agree on a job's totals.
package logfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"

	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// A Log is one entry of a manifest.
type Log struct {
	schema.NodeFiles
	// Current is true if it is listed for the last attempt.
	Current bool
}

// Logs returns each log of a job once, those of the last attempt first.
func Logs(m schema.Manifest) []Log {
	logs, listed := make([]Log, 0, len(m.Files)+len(m.EarlierFiles)), map[string]bool{}
	for i, entry := range slices.Concat(m.Files, m.EarlierFiles) {
		if !listed[entry.Log] {
			listed[entry.Log], logs = true, append(logs, Log{entry, i < len(m.Files)})
		}
	}
	return logs
}

// A Cursor is a place in a log. It holds no file open between calls, since a
// job may have more nodes than a process has descriptors.
type Cursor struct {
	// Name is the log's, which may be found as a .zst or a .gz.
	Name string
	// JobID is the job whose log it is; any job if empty.
	JobID string
	// Cores is how many may decode lines at once.
	Cores int
	// Growing says that half a line at the end is still being written, and is no damage.
	Growing bool
	// Now, unless zero, makes a last line from well after that time wait for the next to confirm it.
	Now float64
	// ReuseSamples says that the caller keeps no sample, nor a pointer into one. What a sample points to may be kept.
	ReuseSamples bool
	// Decoders, unless nil, lets the cursor pause in a compressed log and go on without starting over.
	Decoders *Decoders

	Meter
	Repeats

	position ndjson.Position
	skim     bool
	seekTo   int64 // see SkipTo
	maySeek  bool
	// passFirst is set if the line at position has been read already, or is only the end of one.
	passFirst bool
	paused    *pausedText
	sealed    bool // compressed, so that it cannot grow, and read to its end

	foreign bool // the last record that named a job named another
	junk    junk
	times   timeCheck
	waiting entry // decoded and screened, but not yet yielded
	problems
}

// Read yields the records from the cursor's place on. It returns true at the end
// of the log, and false if yield did. A later call goes on from there.
func (c *Cursor) Read(fsys fs.FS, yield func(*Record) bool) (atEnd bool) {
	defer c.Release()
	if e := c.waiting; e.record != nil {
		if c.waiting = (entry{}); !c.offer(e, yield) {
			return false
		}
	}
	for c.err = nil; !c.sealed; {
		text, err := c.open(fsys)
		if err != nil {
			c.err = err
			break
		}
		result := c.scan(text, yield)
		c.close(text, result)
		if result == stopped {
			return false
		} else if result == finished {
			break
		}
	}
	return c.finish(yield)
}

// finish yields a last record whose time no later one has confirmed.
func (c *Cursor) finish(yield func(*Record) bool) bool {
	return c.times.held.record == nil || c.Now != 0 && c.times.holdsAfter(c.Now) || c.releaseHeld(nil, yield)
}

// scanResult says why a scan returned.
type scanResult int

const (
	finished scanResult = iota // the text has ended
	stopped                    // the caller has had enough
	moved                      // the cursor is to go on from another place
)

func (c *Cursor) scan(text io.Reader, yield func(*Record) bool) scanResult {
	if c.position.Offset > 0 {
		switch size := sizeOf(text); {
		case size == c.position.Offset:
			return finished
		case size >= 0 && size < c.position.Offset: // written anew; what has been seen is a repeat
			c.position, c.passFirst, c.lineUnknown = ndjson.Position{}, false, false
			return moved
		}
	}
	lines := newLineReader(text, c.position)
	c.cutShort = nil
	for e := range c.entries(lines) {
		size := e.after.Offset - c.position.Offset
		if c.position = e.after; c.passFirst {
			c.passFirst = e.line.Torn
			continue
		}
		// A last line that is whole JSON counts at once, though the position stays before it until its newline comes.
		c.passFirst = e.line.Torn && e.err == nil
		counts := c.counts(e)
		if c.junk.add(size, counts) {
			if isCompressed(text) {
				c.err = FileError(c.found, errJunk)
				return finished
			}
			c.junk = junk{}
		}
		if counts && !c.take(e, yield) {
			return stopped
		}
		if c.seek(text, e.record) {
			return moved
		}
		if s, ok := e.record.(*schema.Sample); ok && c.ReuseSamples && c.record.Logged == e.record {
			c.Release()
			*s = schema.Sample{}
			spareSamples.Put(s)
		}
	}
	if lines.err != nil {
		c.err = FileError(c.found, lines.err)
	}
	return finished
}

func (c *Cursor) entries(lines *lineReader) iter.Seq[entry] {
	if c.skim {
		return lines.skimmed()
	}
	return lines.decoded(c.Cores)
}

// counts decides whether a line does.
func (c *Cursor) counts(e entry) bool {
	if e.err != nil {
		c.skip(e)
	}
	return e.record != nil && !c.isForeign(e) && !c.has(e.record, e.checksum)
}

// take reports whether to go on.
func (c *Cursor) take(e entry, yield func(*Record) bool) bool {
	if c.times.held.record != nil && !c.releaseHeld(e.record, yield) {
		c.waiting = e
		return false
	}
	return c.offer(e, yield)
}

func (c *Cursor) offer(e entry, yield func(*Record) bool) bool {
	return c.times.holds(e) || c.emit(e, yield)
}

func (c *Cursor) releaseHeld(next any, yield func(*Record) bool) bool {
	held, wrong := c.times.release(next)
	if wrong && c.wrongTime == nil {
		c.wrongTime = fmt.Errorf("%s: its time is far in the future; used the times of the lines around it", c.place(held))
	}
	return c.emit(held, yield)
}

func (c *Cursor) emit(e entry, yield func(*Record) bool) bool {
	r := c.Add(e.record)
	if r.ClockStepSec != 0 && c.clockStep == nil {
		c.clockStep = fmt.Errorf("%s: the node's clock was stepped; later times leave the step out", c.place(e))
	}
	c.maySeek = c.maySeek || r.Begins || r.ClockStepSec != 0
	return yield(r)
}

func (c *Cursor) isForeign(e entry) bool {
	if id := jobOf(e.record); id != "" {
		if c.foreign = !SameJob(id, c.JobID); c.foreign && c.otherJob == nil {
			c.otherJob = fmt.Errorf("%s: this is job %.80q, not %q; left its lines out", c.place(e), id, c.JobID)
		}
	}
	return c.foreign
}

// Missing reports whether the last Read found no log.
func (c *Cursor) Missing() bool { return errors.Is(c.err, fs.ErrNotExist) }

// sizeOf is -1 for a text in which one cannot seek, such as a compressed one.
func sizeOf(text io.Reader) int64 {
	if file, ok := text.(interface {
		io.Seeker
		fs.File
	}); ok {
		if info, err := file.Stat(); err == nil {
			return info.Size()
		}
	}
	return -1
}
