package archive

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/jobmon/jobmon/internal/logfile"
)

// log is a packed log, followed by whatever a loose one of its name adds.
type log struct {
	files    *Files
	contents *contents
	archive  io.Closer
	packed   frames
	overlap  *overlap // nil if nothing is added
	info     fileInfo

	offset int64
	part   io.ReadCloser // open at offset, or nil
	isLast bool
}

func (l *log) Stat() (fs.FileInfo, error) { return l.info, nil }

func (l *log) Read(p []byte) (int, error) {
	for {
		if l.part == nil {
			if err := l.openPart(); err != nil {
				return 0, err
			}
		}
		n, err := l.part.Read(p)
		l.offset += int64(n)
		switch isEnd := errors.Is(err, io.EOF); {
		case err == nil || l.isLast:
			return n, err
		case !isEnd:
			return n, l.damaged(err)
		case l.offset != l.packed.end().plain:
			return n, l.damaged(errors.New("it is not as long as its table says"))
		}
		if l.closePart(); n > 0 {
			return n, nil
		}
	}
}

func (l *log) damaged(err error) error { return fmt.Errorf("damaged in %s: %w", l.files.name, err) }

func (l *log) openPart() (err error) {
	past := l.offset - l.packed.end().plain
	switch l.isLast = past >= 0; {
	case past < 0:
		if l.part, err = l.packed.from(l.offset); err != nil {
			return l.damaged(err)
		}
	case l.overlap == nil:
		l.part = io.NopCloser(io.MultiReader())
	default:
		gap := l.overlap.gap[min(past, int64(len(l.overlap.gap))):]
		text, _, err := logfile.Open(l.files.dir, l.info.name, l.overlap.shared+max(past-int64(len(l.overlap.gap)), 0))
		if err != nil {
			return err
		}
		l.part = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(strings.NewReader(gap), text), text}
	}
	return nil
}

func (l *log) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += l.offset
	case io.SeekEnd:
		offset += l.info.size
	}
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	if offset != l.offset {
		l.closePart()
	}
	l.offset = offset
	return offset, nil
}

func (l *log) closePart() {
	if l.part != nil {
		_ = l.part.Close()
	}
	l.part = nil
}

func (l *log) Close() error {
	l.closePart()
	return l.archive.Close()
}
