package archive

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"

	"github.com/jobmon/jobmon/internal/logfile"
)

// A loose log beside a packed one is a copy that an interrupted pack or an
// unzip left, or what the job wrote when it ran again, or the one and then the
// other. Their text tells which, since every line holds the time: the loose
// log is new from its first line that is not among the packed ones, in order.

// overlap is how a loose log follows a packed one.
type overlap struct {
	gap    string // a newline, if the packed log ends without one
	shared int64  // how much of the loose log is packed already
}

type overlapKey struct{ name, firstLine string }

// join looks for a loose log, and adds what is new in it.
func (l *log) join() error {
	text, found, err := logfile.Open(l.files.dir, l.info.name, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer text.Close()
	if l.overlap, err = l.findOverlap(bufio.NewReaderSize(text, 64<<10)); err != nil || l.overlap == nil {
		return err
	}
	info, err := fs.Stat(l.files.dir, found)
	if err != nil {
		return err
	}
	size := info.Size()
	if found != l.info.name {
		if size, err = plainSize(l.files.dir, l.info.name); err != nil {
			return err
		}
	}
	l.info.size += int64(len(l.overlap.gap)) + size - l.overlap.shared
	l.info.time = info.ModTime()
	return nil
}

func plainSize(dir fs.FS, name string) (int64, error) {
	text, _, err := logfile.Open(dir, name, 0)
	if err != nil {
		return 0, err
	}
	defer text.Close()
	return io.Copy(io.Discard, text)
}

// findOverlap returns nil if the loose log has nothing new.
func (l *log) findOverlap(loose *bufio.Reader) (*overlap, error) {
	first, err := nextLine(loose)
	if err != nil || len(first) == 0 {
		return nil, err
	}
	key := overlapKey{l.info.name, string(first)}
	if known, ok := l.contents.overlaps.Load(key); ok {
		return known.(*overlap), nil
	}
	text, err := l.packed.from(0)
	if err != nil {
		return nil, l.damaged(err)
	}
	defer text.Close()
	found, err := compare(bufio.NewReaderSize(text, 64<<10), loose, first)
	if found != nil && err == nil {
		l.contents.overlaps.Store(key, found)
	}
	return found, err
}

// compare is given the loose log's first line, and the rest of it to read.
func compare(packed, loose *bufio.Reader, theirs []byte) (*overlap, error) {
	s := &overlap{}
	for {
		ours, err := nextLine(packed)
		if err != nil || len(ours) == 0 {
			return s, err
		}
		if s.gap = ""; ours[len(ours)-1] != '\n' {
			s.gap = "\n"
		}
		switch {
		case bytes.HasPrefix(theirs, ours):
			s.shared, s.gap = s.shared+int64(len(ours)), ""
			if theirs = theirs[len(ours):]; len(theirs) == 0 {
				if theirs, err = nextLine(loose); err != nil || len(theirs) == 0 {
					return nil, err
				}
			}
		case bytes.HasPrefix(ours, theirs):
			return nil, nil // a copy that was cut short
		}
	}
}

// nextLine returns a long line in pieces, and nothing at the end.
func nextLine(text *bufio.Reader) ([]byte, error) {
	line, err := text.ReadSlice('\n')
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		err = nil
	}
	return line, err
}
