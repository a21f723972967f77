// Package ndjson appends JSON lines to a log without blocking the caller, and reads whole lines back.
// It does not depend on the types of the records.
package ndjson

import (
	"bytes"
	"encoding/json"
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
	// Torn is true for a last line with no newline. The writer may not have finished it, so a follower
	// reads it again from Position.
	Torn bool
}

// Position is a place between two lines.
type Position struct {
	Offset int64 // bytes before it
	Line   int   // lines before it
}

// A Scanner reads a log line by line, in bounded memory.
//
// It returns each record as one line, even from an edited file: an object that was indented over many
// lines is joined, and records that have lost the newline between them are split.
type Scanner struct {
	in      splitter
	held    piece // read, and not yet returned
	holding bool
	joined  []byte
	pos     Position
	number  int
	torn    bool
}

// NewScanner returns a Scanner for r. from is the position in the file at which r begins.
func NewScanner(r io.Reader, from Position) *Scanner {
	return &Scanner{in: splitter{in: r, at: from}, pos: from}
}

// Position returns the place after the last whole line.
func (s *Scanner) Position() Position { return s.pos }

// LineNumber returns the line of the file, from 1, on which the last Line began.
func (s *Scanner) LineNumber() int { return s.number }

// Next returns the next line that is not blank, or io.EOF.
func (s *Scanner) Next() (Line, error) {
	p, err := s.take()
	for err == nil && len(p.Text) == 1 && (p.Text[0] == '[' || p.Text[0] == ']') { // around the records, as jq -s puts them
		p, err = s.take()
	}
	if err != nil {
		if errors.Is(err, io.EOF) && !s.torn {
			s.pos = s.in.at
		}
		return Line{}, err
	}
	s.number = p.start.Line + 1
	if at := p.secondRecordAt(); at > 0 {
		p = s.cut(p, at)
	} else if opensObject(p.Text) {
		if p, err = s.join(p); err != nil {
			return Line{}, err
		}
	}
	if s.pos, s.torn = p.end, p.Torn; p.Torn {
		s.pos = p.start
	}
	return p.Line, nil
}

func (s *Scanner) take() (piece, error) {
	if s.holding {
		s.holding = false
		return s.held, nil
	}
	return s.in.next()
}

// cut returns the first n bytes of p, and holds the rest for the next call.
func (s *Scanner) cut(p piece, n int) piece {
	rest := p
	rest.Text, rest.start.Offset = p.Text[n:], p.start.Offset+int64(n)
	p.Text, p.Torn, p.end = p.Text[:n], false, rest.start
	p.trim()
	rest.trim()
	s.held, s.holding = rest, true
	return p
}

const recordStart = `{"event"`

// secondRecordAt returns the offset of a record that begins in the middle of the line, or 0. That
// happens after a writer was killed, or after cat has joined a file that has no last newline.
func (p *piece) secondRecordAt() int {
	for at := 1; at < len(p.Text); at++ {
		i := bytes.IndexByte(p.Text[at:], '{')
		if i < 0 {
			break
		}
		at += i
		if !bytes.HasPrefix(p.Text[at:], []byte(recordStart)) && !bytes.HasSuffix(trimEnd(p.Text[:at]), []byte("}")) {
			continue
		}
		// This may be a nested object of a valid record, or of one that is still being written.
		if !p.broken && (json.Valid(p.Text) || p.Torn && p.Text[len(p.Text)-1] != '}') {
			break
		}
		p.broken = true
		return at
	}
	return 0
}

func opensObject(text []byte) bool {
	if len(text) == 0 || text[0] != '{' {
		return false
	}
	last := text[len(text)-1]
	return last == '{' || last == '[' || last == ','
}

// join joins the lines of an indented object. An object that never closes ends before the next record,
// so that it counts as one bad line.
func (s *Scanner) join(p piece) (piece, error) {
	whole := piece{start: p.start}
	s.joined = s.joined[:0]
	for depth := 0; ; {
		var length int
		if length, depth = matchBrackets(p.Text, depth); depth == 0 && len(p.Text) > length && string(p.Text[length:]) != "," {
			p = s.cut(p, length)
		}
		whole.end, whole.Torn = p.end, p.Torn
		if whole.TooLong = whole.TooLong || len(s.joined)+length > MaxLine; !whole.TooLong {
			s.joined = append(append(s.joined, p.Text[:length]...), ' ')
		}
		if depth == 0 || p.Torn {
			break
		}
		inList := bytes.HasSuffix(p.Text, []byte("[")) || bytes.HasSuffix(p.Text, []byte("},"))
		var err error
		if p, err = s.take(); errors.Is(err, io.EOF) {
			whole.Torn = true
			break
		} else if err != nil {
			return piece{}, err
		}
		if p.TooLong || p.Text[0] == '{' && (!inList || bytes.Contains(p.Text, []byte(`"event"`))) {
			s.held, s.holding = p, true
			break
		}
	}
	if !whole.TooLong {
		whole.Text = trimEnd(s.joined)
	}
	return whole, nil
}

// matchBrackets scans one line until all brackets are closed or the line ends.
func matchBrackets(text []byte, depth int) (length, depthAfter int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return i + 1, 0
			}
		}
	}
	return len(text), depth
}
