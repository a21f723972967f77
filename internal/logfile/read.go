package logfile

import (
	"errors"
	"io"
	"iter"
	"reflect"
	"sync"

	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

const (
	batchBytes = 192 << 10
	batchLines = 128
	// linesAlone spares the reader who wants only a log's first sample, or its newest.
	linesAlone = 100
)

// Entry is what one line of a log holds.
type Entry struct {
	Record any   // nil for an event that is not known
	Fault  error // why the line cannot be read
	Number int   // the line's, in the file
	Torn   bool
	After  ndjson.Position
}

// Read returns the entries of text, which stands at from in its file, in order.
// An error ends them. With more cores than one, lines are decoded ahead of the caller.
func Read(text io.Reader, from ndjson.Position, cores int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		lines := ndjson.NewScanner(text, from)
		var err error
		for n := 0; err == nil && (cores < 2 || n < linesAlone); n++ {
			var line ndjson.Line
			if line, err = lines.Next(); err == nil {
				e := entryAt(lines, line)
				if e.Record, e.Fault = Decode(line); !yield(e, nil) {
					return
				}
			}
		}
		if err == nil {
			err = readAhead(lines, 2*cores, yield)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			yield(Entry{}, err)
		}
	}
}

func entryAt(lines *ndjson.Scanner, line ndjson.Line) Entry {
	return Entry{Number: lines.LineNumber(), Torn: line.Torn, After: lines.Position()}
}

// batch is lines that one goroutine decodes.
type batch struct {
	text    []byte
	lines   []ndjson.Line
	entries []Entry
	decoded sync.WaitGroup
}

// readAhead keeps a ring of batches at work. It returns nil if yield has had enough.
func readAhead(lines *ndjson.Scanner, batches int, yield func(Entry, error) bool) (err error) {
	ring := make([]batch, batches)
	for i, idle := 0, 0; idle < len(ring); i++ {
		b := &ring[i%len(ring)]
		b.decoded.Wait()
		for _, e := range b.entries {
			if !yield(e, nil) {
				return nil
			}
		}
		if b.entries = b.entries[:0]; err != nil {
			idle++
			continue
		}
		err = b.fill(lines)
		b.decoded.Go(b.decode)
	}
	return err
}

func (b *batch) fill(lines *ndjson.Scanner) error {
	b.text, b.lines = b.text[:0], b.lines[:0]
	for len(b.text) < batchBytes && len(b.lines) < batchLines {
		line, err := lines.Next()
		if err != nil {
			return err
		}
		b.text = append(b.text, line.Text...)
		line.Text = b.text[len(b.text)-len(line.Text):]
		b.lines, b.entries = append(b.lines, line), append(b.entries, entryAt(lines, line))
	}
	return nil
}

func (b *batch) decode() {
	for i, line := range b.lines {
		b.entries[i].Record, b.entries[i].Fault = Decode(line)
	}
}

// TimeOf returns a pointer to a record's t.
func TimeOf(record any) *float64 {
	switch r := record.(type) {
	case *schema.Sample:
		return &r.T
	case *schema.Start:
		return &r.T
	case *schema.End:
		return &r.T
	}
	return reflect.ValueOf(record).Elem().Field(1).Addr().Interface().(*float64) // every other event has it second
}
