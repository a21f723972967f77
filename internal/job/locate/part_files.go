package locate

import (
	"io"
	"io/fs"
	"time"

	"github.com/jobmon/jobmon/internal/logfile"
)

type byteRange struct{ from, to int64 }

// partFiles has only one job's range of each log. The summaries beside those are of all the jobs.
type partFiles struct {
	whole  fs.FS
	ranges map[string]byteRange
}

func (p *partFiles) ReadDir(string) ([]fs.DirEntry, error) { return nil, nil }

func (p *partFiles) Open(name string) (fs.File, error) {
	r, isLog := p.ranges[name]
	if !isLog {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return &partLog{whole: p.whole, name: name, byteRange: r}, nil
}

// partLog is a range of a log's plain text, and its own fs.FileInfo.
type partLog struct {
	whole fs.FS
	name  string
	byteRange
	offset int64
	text   io.ReadCloser // open at offset, or nil
}

func (l *partLog) Read(p []byte) (n int, err error) {
	left := l.Size() - l.offset
	if left <= 0 {
		return 0, io.EOF
	}
	if l.text == nil {
		if l.text, _, err = logfile.Open(l.whole, l.name, l.from+l.offset); err != nil {
			return 0, err
		}
	}
	n, err = l.text.Read(p[:min(int64(len(p)), left)])
	l.offset += int64(n)
	return n, err
}

func (l *partLog) Seek(offset int64, whence int) (int64, error) {
	l.offset = max(offset+map[int]int64{io.SeekCurrent: l.offset, io.SeekEnd: l.Size()}[whence], 0)
	return l.offset, l.Close()
}

func (l *partLog) Close() (err error) {
	if l.text != nil {
		err, l.text = l.text.Close(), nil
	}
	return err
}

func (l *partLog) Stat() (fs.FileInfo, error) { return l, nil }
func (l *partLog) Name() string               { return l.name }
func (l *partLog) Size() int64                { return l.to - l.from }
func (l *partLog) Mode() fs.FileMode          { return 0o444 }
func (l *partLog) ModTime() time.Time         { return time.Time{} }
func (l *partLog) IsDir() bool                { return false }
func (l *partLog) Sys() any                   { return nil }
