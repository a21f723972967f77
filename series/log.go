package series

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/jobmon/jobmon/internal/jobfile"
	"github.com/jobmon/jobmon/internal/record"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// logFile is a place in a log. The file is not held open, since a job may have
// more nodes than a process has descriptors.
type logFile struct {
	position ndjson.Position
	leapt    bool // so that position's line number is wrong
	drained  bool // read to its end in this poll
	sealed   bool // and compressed, so that it cannot grow
	polled   bool // drained in an earlier poll
	torn     bool // it ends in half a line

	trouble           []error // not yet told
	badLine, unopened bool    // each kind of trouble is told once
}

// read pours the log into a round, until the log or the round ends.
func (n *node) read(fsys fs.FS, g *grid, r round, now int64) {
	log := &n.log
	for n.pour(g, r) && !log.drained && !log.sealed {
		text, found, err := jobfile.OpenLog(fsys, n.entry.Log, log.position.Offset)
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
	for lines := ndjson.NewScanner(text, log.position); ; {
		line, err := lines.Next()
		if err != nil && !errors.Is(err, io.EOF) {
			log.fail(jobfile.Fault(found, err))
		}
		if log.torn = line.Torn; err != nil || line.Torn {
			log.drained, log.sealed = true, found != n.entry.Log
			return
		}
		at := log.position
		log.position = lines.Position()
		decoded, err := record.Decode(line)
		if err != nil {
			log.skip(found, lines.LineNumber(), at, err)
			continue
		}
		n.take(decoded)
		if n.heard = min(n.meter.reached, now); log.polled {
			n.heard = now // whatever the node's clock says
		}
		if !n.pour(g, r) {
			return
		}
		switch decoded := decoded.(type) {
		case *schema.Start:
			mayLeap = true
		case *schema.Sample:
			if mayLeap && n.leap(text, decoded, r.first*g.width) {
				return
			}
			mayLeap = false
		}
	}
}

func (l *logFile) fail(err error) {
	if l.drained = true; !l.unopened && !errors.Is(err, fs.ErrNotExist) {
		l.unopened, l.trouble = true, append(l.trouble, err)
	}
}

func (l *logFile) skip(name string, line int, at ndjson.Position, cause error) {
	if l.badLine {
		return
	}
	place := fmt.Sprintf("%s:%d", name, line)
	if l.leapt {
		place = fmt.Sprintf("%s: after byte %d", name, at.Offset)
	}
	l.badLine, l.trouble = true, append(l.trouble, fmt.Errorf("%s: %w; skipped it, and any more like it", place, cause))
}
