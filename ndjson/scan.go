// Package ndjson owns the line discipline of a log: appending without ever
// blocking the caller, and reading back whole lines. It knows no record type.
package ndjson

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// MaxLine is the length of the longest line that a Scanner returns.
const MaxLine = 1 << 20

// Line is one line of a log.
type Line struct {
	// Text has no line ending, byte order mark, NULs or surrounding space.
	// It is valid until the next call of Next, and empty if TooLong.
	Text []byte
	// TooLong is true for a line of more than MaxLine bytes.
	TooLong bool
	// Torn is true for a last line with no newline. Its writer may still be
	// at work, so a follower reads it again from Position.
	Torn bool
}

// Position is a place between two lines.
type Position struct {
	Offset int64 // bytes before it
	Line   int   // lines before it
}

// A Scanner reads a log line by line, in bounded memory.
type Scanner struct {
	in   *bufio.Reader
	pos  Position
	long []byte
}

// NewScanner returns a Scanner for r, which stands at from in its file.
func NewScanner(r io.Reader, from Position) *Scanner {
	return &Scanner{in: bufio.NewReaderSize(r, 64<<10), pos: from}
}

// Position returns the place after the last whole line.
func (s *Scanner) Position() Position { return s.pos }

// Next returns the next line that is not blank, or io.EOF.
func (s *Scanner) Next() (Line, error) {
	for {
		line, size, err := s.read()
		if err == nil {
			s.pos = Position{Offset: s.pos.Offset + size, Line: s.pos.Line + 1}
		} else if !errors.Is(err, io.EOF) {
			return Line{}, err
		}
		if len(line.Text) > 0 || line.TooLong {
			line.Torn = err != nil
			return line, nil
		}
		if err != nil {
			return Line{}, err
		}
	}
}

func (s *Scanner) read() (line Line, size int64, err error) {
	s.long = s.long[:0]
	for {
		var part []byte
		part, err = s.in.ReadSlice('\n')
		size += int64(len(part))
		more := errors.Is(err, bufio.ErrBufferFull)
		if more || len(s.long) > 0 {
			part = s.gather(part, &line)
		}
		if more {
			continue
		}
		if !line.TooLong {
			line.Text = clean(part)
		}
		return line, size, err
	}
}

// gather adds part to a line that spans buffers, and returns the line so far.
func (s *Scanner) gather(part []byte, line *Line) []byte {
	if len(s.long) == 0 {
		part = bytes.TrimLeft(part, "\x00") // a hole of any length is not part of the line
	}
	if len(s.long)+len(bytes.TrimRight(part, "\r\n")) > MaxLine {
		line.TooLong = true
	}
	if !line.TooLong {
		s.long = append(s.long, part...)
	}
	return s.long
}

// clean removes what editors and crashes add. After a crash a file system may
// show NULs where data never arrived; a record can only follow the last of them.
func clean(text []byte) []byte {
	text = bytes.TrimRight(text, " \t\r\n\x00")
	if bytes.IndexByte(text, 0) >= 0 {
		text = text[bytes.LastIndexByte(text, 0)+1:]
	}
	return bytes.TrimLeft(bytes.TrimPrefix(text, []byte("\ufeff")), " \t")
}
