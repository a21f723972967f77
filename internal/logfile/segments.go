package logfile

import (
	"io/fs"

	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// A Span is where one segment lies in its log's plain text.
type Span struct {
	Start    *schema.Start
	From, To int64
	// Last is the time of its last record.
	Last float64
}

// Spans returns the segments of a log that begin with a job_start. Any text
// before the first belongs to that.
func Spans(fsys fs.FS, name string) (spans []Span, err error) {
	text, found, err := Open(fsys, name, 0)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	lines := newLineReader(text, ndjson.Position{})
	for e := range lines.skimmed() {
		if start, isStart := e.record.(*schema.Start); isStart {
			next := Span{Start: start}
			if len(spans) > 0 {
				next.From = spans[len(spans)-1].To
			}
			spans = append(spans, next)
		}
		if len(spans) == 0 {
			continue
		}
		span := &spans[len(spans)-1]
		if span.To = e.after.Offset; e.record != nil {
			span.Last = max(span.Last, *timeOf(e.record))
		}
	}
	if lines.err != nil {
		return nil, FileError(found, lines.err)
	}
	return spans, nil
}
