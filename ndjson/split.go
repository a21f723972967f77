package ndjson

import (
	"bytes"
	"errors"
	"io"
)

const (
	firstBuffer = 16 << 10 // a reader often wants only the first lines
	usualBuffer = 64 << 10
	// smallRefills keep the first buffer for a short log, of which a job may have thousands.
	smallRefills = 8

	// padding is what may surround a record. It includes the byte order mark, which can begin any line
	// once logs are joined with cat. A decoding reader would shift the offsets that followers resume from.
	padding = " \t\ufeff"
)

// piece is a line, or part of one, with its position in the file.
type piece struct {
	Line
	start, end Position // of its text, and after its ending
	broken     bool     // the line is known not to be one JSON value
}

func (p *piece) trim() {
	text := trimEnd(p.Text)
	p.Text = bytes.TrimLeft(text, padding)
	p.start.Offset += int64(len(text) - len(p.Text))
}

func trimEnd(text []byte) []byte { return bytes.TrimRight(text, padding) }

// splitter cuts a stream at LF, CRLF and CR, and at the runs of NULs that a
// file system shows after a crash, where data never arrived.
type splitter struct {
	in      io.Reader
	err     error
	buffer  []byte
	refills int
	unread  []byte   // within buffer
	at      Position // after the last ending
}

// next returns the next piece that is not blank.
func (s *splitter) next() (piece, error) {
	for {
		p, err := s.read()
		if p.trim(); err != nil || len(p.Text) > 0 || p.TooLong {
			return p, err
		}
		if p.Torn {
			return piece{}, io.EOF
		}
	}
}

func (s *splitter) read() (p piece, err error) {
	p.start = s.at
	var dropped int64 // from the buffer, to bound it
	for length := 0; ; s.fill() {
		length += textLength(s.unread[length:])
		p.TooLong = p.TooLong || length > MaxLine
		if p.TooLong {
			dropped, s.unread, length = dropped+int64(length), s.unread[length:], 0
		}
		ending, whole := endingOf(s.unread[length:], s.err != nil)
		switch {
		case whole:
			s.at.Offset += dropped + int64(length+ending)
			if s.unread[length] != 0 {
				s.at.Line++
			}
		case s.err == nil:
			if ending > 1 { // a run of NULs; one is enough to keep
				dropped, s.unread = dropped+int64(ending-1), s.unread[:length+1]
			}
			continue
		case !errors.Is(s.err, io.EOF):
			return piece{}, s.err
		}
		p.Text, p.Torn, p.end = s.unread[:length], !whole, s.at
		s.unread = s.unread[length+ending:]
		return p, nil
	}
}

// textLength returns the offset of the first LF, CR or NUL. Three calls of IndexByte on a short chunk
// are many times faster than IndexAny.
func textLength(data []byte) int {
	const chunk = 4096
	for from := 0; from < len(data); from += chunk {
		part := data[from:min(from+chunk, len(data))]
		size := len(part)
		for _, c := range [...]byte{'\n', '\r', 0} {
			if i := bytes.IndexByte(part, c); i >= 0 {
				part = part[:i]
			}
		}
		if len(part) < size {
			return from + len(part)
		}
	}
	return len(data)
}

// endingOf returns the length of the line ending at the start of data. whole is false if the ending
// may continue past data.
func endingOf(data []byte, last bool) (size int, whole bool) {
	switch {
	case len(data) == 0:
		return 0, false
	case data[0] == 0:
		size = len(data) - len(bytes.TrimLeft(data, "\x00"))
		return size, size < len(data)
	case data[0] == '\n':
		return 1, true
	case len(data) > 1 && data[1] == '\n':
		return 2, true
	}
	return 1, last || len(data) > 1
}

func (s *splitter) fill() {
	if cap(s.unread)-len(s.unread) < firstBuffer/4 {
		if s.buffer == nil {
			s.buffer = make([]byte, firstBuffer)
		} else if s.refills++; len(s.buffer) < usualBuffer && s.refills > smallRefills || len(s.unread) > len(s.buffer)/2 {
			s.buffer = make([]byte, max(2*len(s.buffer), usualBuffer))
		}
		s.unread = s.buffer[:copy(s.buffer, s.unread)]
	}
	var n int
	n, s.err = s.in.Read(s.unread[len(s.unread):cap(s.unread)])
	s.unread = s.unread[:len(s.unread)+n]
}
