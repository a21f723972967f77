package logfile

import (
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

// Decoders is the memory that a job's cursors share for pausing in compressed
// logs. A cursor that gets none must unpack its log from the start each time it goes on.
type Decoders struct{ bytes atomic.Int64 }

const mostDecoderBytes = 512 << 20

func (d *Decoders) reserve(bytes int64) bool {
	if d.bytes.Add(bytes) > mostDecoderBytes {
		d.bytes.Add(-bytes)
		return false
	}
	return true
}

// decoderBytes estimates the memory of the decoder for a file that begins with head.
func decoderBytes(head []byte) int64 {
	const buffers = 256 << 10
	var frame zstd.Header
	if frame.Decode(head) != nil {
		return buffers // gzip's window is 32 KiB
	}
	window := frame.WindowSize
	if frame.SingleSegment {
		window = frame.FrameContentSize
	}
	return int64(min(window, maxWindow))*3/2 + buffers
}

// pausedText is a compressed log that can be left and taken up again. It keeps
// the text that it gave last, since lines are read some way ahead of the cursor.
type pausedText struct {
	*decoded
	reserved int64

	kept  []byte
	start int64 // of kept, in the text
	at    int64 // of the next Read
	keep  int
}

func (p *pausedText) Read(into []byte) (int, error) {
	if again := p.kept[p.at-p.start:]; len(again) > 0 {
		n := copy(into, again)
		p.at += int64(n)
		return n, nil
	}
	if drop := len(p.kept) - p.keep; drop > p.keep {
		p.kept, p.start = p.kept[:copy(p.kept, p.kept[drop:])], p.start+int64(drop)
	}
	n, err := p.decoded.Read(into)
	p.kept, p.at = append(p.kept, into[:n]...), p.at+int64(n)
	return n, err
}

// open returns the log's text at the cursor's position.
func (c *Cursor) open(fsys fs.FS) (io.ReadCloser, error) {
	if p := c.paused; p != nil {
		c.paused, p.keep = nil, readAheadBytes(c.Cores)
		if p.file.reopen(fsys, c.found) == nil {
			return p, nil
		}
		c.Decoders.bytes.Add(-p.reserved)
	}
	text, found, err := Open(fsys, c.Name, c.position.Offset)
	c.found = found
	if d, compressed := text.(*decoded); compressed && c.Decoders != nil && c.Decoders.reserve(d.memory) {
		return &pausedText{decoded: d, reserved: d.memory, start: c.position.Offset, at: c.position.Offset, keep: readAheadBytes(c.Cores)}, nil
	}
	return text, err
}

func (c *Cursor) close(text io.Closer, result scanResult) {
	p, pausable := text.(*pausedText)
	if pausable && result == stopped && c.position.Offset >= p.start {
		p.kept = append([]byte(nil), p.kept[c.position.Offset-p.start:]...)
		p.start, p.at, c.paused = c.position.Offset, c.position.Offset, p
		_ = p.file.Close() // it was only read
		return
	}
	if pausable {
		c.Decoders.bytes.Add(-p.reserved)
	}
	_, compressed := text.(*decoded)
	c.sealed = (pausable || compressed) && result == finished && c.err == nil
	_ = text.Close()
}

// reopenable is a file that can be closed, and opened again where it was.
type reopenable struct {
	fs.File
	offset int64
}

func (f *reopenable) Read(into []byte) (int, error) {
	n, err := f.File.Read(into)
	f.offset += int64(n)
	return n, err
}

func (f *reopenable) reopen(fsys fs.FS, name string) error {
	file, err := open(fsys, name)
	if err != nil {
		return err
	}
	if f.File, err = file, skip(file, f.offset); err != nil {
		_ = file.Close()
	}
	return err
}
