package series

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/jobmon/jobmon/internal/logfile"

	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

var errForeign = errors.New("the line is another job's")

// logFile is a place in a log. The file is not held open, since a job may have
// more nodes than a process has descriptors.
type logFile struct {
	position ndjson.Position
	screen   logfile.Screen
	leapt    bool // so that position's line number is wrong
	drained  bool // read to its end in this poll
	sealed   bool // and compressed, so that it cannot grow
	polled   bool // drained in an earlier poll
	torn     bool // it ends in half a line

	trouble           []error // not yet told
	screened          []error // what the screen has found, told or not
	badLine, unopened bool    // each kind of trouble is told once
}

// read pours the log into a round, until the log or the round ends.
func (n *node) read(fsys fs.FS, g *grid, r round, now int64) {
	log := &n.log
	for n.pour(g, r) && !log.drained && !log.sealed {
		text, found, err := logfile.Open(fsys, n.entry.Log, log.position.Offset)
		if err != nil {
			log.fail(err)
			return
		}
		switch size := sizeOf(text); {
		case size == log.position.Offset:
			log.drained = true
		case size >= 0 && size < log.position.Offset: // written anew; what has been seen is not counted again
			log.position = ndjson.Position{}
		default:
			n.scan(text, found, g, r, now)
		}
		_ = text.Close() // it was only read
	}
}

// sizeOf is -1 for a compressed log.
func sizeOf(text io.Reader) int64 {
	if file, ok := text.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			return info.Size()
		}
	}
	return -1
}

// scan returns at the end of the log or of the round, or to go on from another place.
func (n *node) scan(text io.Reader, found string, g *grid, r round, now int64) {
	log, mayLeap := &n.log, true
	feed := func(decoded any) (goOn bool) {
		n.take(decoded)
		if n.heard = min(n.meter.reached, now); log.polled {
			n.heard = now // whatever the node's clock says
		}
		if !n.pour(g, r) {
			return false
		}
		switch decoded := decoded.(type) {
		case *schema.Start:
			mayLeap = true
		case *schema.Sample:
			if mayLeap && n.leap(text, decoded, r.first*g.width) {
				return false
			}
			mayLeap = false
		}
		return true
	}
	release := func(next any) (goOn bool) {
		held := log.screen.Release(next, found)
		return held == nil || feed(held)
	}
	defer log.noteScreened()
	for lines := ndjson.NewScanner(text, log.position); ; {
		line, err := lines.Next()
		if err != nil && !errors.Is(err, io.EOF) {
			log.fail(logfile.FileError(found, err))
		}
		if log.torn = line.Torn; err != nil || line.Torn {
			// A follower can wait for the next line to bear out a time that is yet to come.
			if !log.polled || !log.screen.HoldsAfter(float64(now)/1000) {
				release(nil)
			}
			log.drained, log.sealed = true, found != n.entry.Log
			return
		}
		e := log.decode(line, lines.LineNumber(), found)
		if e.Record != nil && !release(e.Record) {
			return // before this line, which is read again
		}
		if log.position = lines.Position(); e.Fault == nil && (e.Record == nil || !log.screen.Holds(&e)) && !feed(e.Record) {
			return
		}
	}
}

// decode gives a line that is to be left out a Fault, and no Record.
func (l *logFile) decode(line ndjson.Line, number int, name string) (e logfile.Entry) {
	if !l.leapt {
		e.Number = number
	}
	switch e.Record, e.Fault = logfile.Decode(line); {
	case e.Fault != nil:
		l.skip(name, number, e.Fault)
	case e.Record != nil && l.screen.IsForeign(&e, name):
		e.Record, e.Fault = nil, errForeign
	}
	return e
}

func (l *logFile) noteScreened() {
	for _, err := range l.screen.Trouble() {
		if !slices.Contains(l.screened, err) {
			l.screened, l.trouble = append(l.screened, err), append(l.trouble, err)
		}
	}
}

func (l *logFile) fail(err error) {
	if l.drained = true; !l.unopened && !errors.Is(err, fs.ErrNotExist) {
		l.unopened, l.trouble = true, append(l.trouble, err)
	}
}

func (l *logFile) skip(name string, line int, cause error) {
	if l.badLine {
		return
	}
	place := fmt.Sprintf("%s:%d", name, line)
	if l.leapt {
		place = fmt.Sprintf("%s: after byte %d", name, l.position.Offset)
	}
	l.badLine, l.trouble = true, append(l.trouble, fmt.Errorf("%s: %w; skipped it, and any more like it", place, cause))
}
