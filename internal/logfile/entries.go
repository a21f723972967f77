package logfile

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"sync"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

const (
	batchBytes   = 192 << 10
	batchLines   = 128
	batchesAhead = 2 // for each core
	// linesAlone are decoded one by one, for the reader who wants only a log's first sample, or its newest.
	linesAlone = 100
)

// spareSamples are zero. Reusing them saves a seventh of the time that reading takes.
var spareSamples = sync.Pool{New: func() any { return new(schema.Sample) }} //nolint:gochecknoglobals // a cache

// entry is one line of a log.
type entry struct {
	line     ndjson.Line // its text is valid only until it has been decoded
	number   int
	after    ndjson.Position
	record   any    // nil for an event that is not known
	err      error  // why the line cannot be decoded
	checksum uint32 // of any record but a sample
}

func (e *entry) decode() {
	e.record, e.err = decodeLine(e.line)
	if _, isSample := e.record.(*schema.Sample); !isSample {
		e.checksum = crc32.ChecksumIEEE(e.line.Text)
	}
	e.line.Text = nil
}

// lineReader gives the lines of a text that stands at some position in its file.
type lineReader struct {
	scanner *ndjson.Scanner
	err     error // what ended the lines; nil at the end of the text
	ended   bool
}

func newLineReader(text io.Reader, from ndjson.Position) *lineReader {
	return &lineReader{scanner: ndjson.NewScanner(text, from)}
}

func (l *lineReader) next() (e entry, ok bool) {
	if l.ended {
		return e, false
	}
	line, err := l.scanner.Next()
	if l.ended = err != nil; l.ended && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return entry{line: line, number: l.scanner.LineNumber(), after: l.scanner.Position()}, !l.ended
}

// decoded yields every line, in order. With more cores than one, they are decoded ahead of the caller.
func (l *lineReader) decoded(cores int) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for n := 0; cores < 2 || n < linesAlone; n++ {
			e, ok := l.next()
			if !ok {
				return
			}
			if e.decode(); !yield(e) {
				return
			}
		}
		spare := make(chan *batch, cores*batchesAhead+2)
		for b := range parallel.MapOn(cores, l.batches(spare), batchesAhead, (*batch).decode) {
			for _, e := range b.entries {
				if !yield(e) {
					return
				}
			}
			select {
			case spare <- b:
			default:
			}
		}
	}
}

// readAheadBytes is more than [lineReader.decoded] reads beyond what it has yielded, unless lines are very long.
func readAheadBytes(cores int) int {
	const scannerBytes = 128 << 10
	if cores < 2 {
		return scannerBytes
	}
	return scannerBytes + (cores*batchesAhead+3)*batchBytes
}

// batch is lines that one goroutine decodes.
type batch struct {
	text    []byte
	entries []entry
}

func (l *lineReader) batches(spare <-chan *batch) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		for !l.ended {
			var b *batch
			select {
			case b = <-spare:
				b.text, b.entries = b.text[:0], b.entries[:0]
			default:
				b = new(batch)
			}
			for len(b.text) < batchBytes && len(b.entries) < batchLines {
				e, ok := l.next()
				if !ok {
					break
				}
				b.text = append(b.text, e.line.Text...)
				e.line.Text = b.text[len(b.text)-len(e.line.Text):]
				b.entries = append(b.entries, e)
			}
			if !yield(b) {
				return
			}
		}
	}
}

func (b *batch) decode() *batch {
	for i := range b.entries {
		b.entries[i].decode()
	}
	return b
}

// skimmed is like [lineReader.decoded], but of a run of samples it decodes only the first and the last.
func (l *lineReader) skimmed() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		var held entry // a sample, not yet decoded
		var text []byte
		for inRun := false; ; {
			e, ok := l.next()
			if follows := ok && inRun && isLaterSample(e.line, text); follows {
				text = append(text[:0], e.line.Text...)
				held, held.line.Text = e, text
				continue
			}
			if held.line.Text != nil {
				if held.decode(); !yield(held) {
					return
				}
			}
			if !ok {
				return
			}
			inRun, text = bytes.HasPrefix(e.line.Text, []byte(samplePrefix)), append(text[:0], e.line.Text...)
			if e.decode(); !yield(e) {
				return
			}
		}
	}
}

// isLaterSample reports whether a line is a whole sample of the same job and
// node as the one before, and later. It compares their text, and may miss one.
func isLaterSample(line ndjson.Line, before []byte) bool {
	const timeKey, timeDigits = `"t":`, len("1700000000.000")
	at := bytes.Index(before, []byte(timeKey)) + len(timeKey)
	end := at + timeDigits
	return !line.Torn && at >= len(timeKey) && end <= min(len(line.Text), len(before)) && line.Text[len(line.Text)-1] == '}' &&
		bytes.Equal(line.Text[:at], before[:at]) && bytes.Compare(line.Text[at:end], before[at:end]) > 0
}
