package logfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zstd"
)

// A small compressed file can hold gigabytes, which would take minutes to read. Real logs shrink
// 8 to 100 times, and nearly all their lines count.
const (
	mostExpansion  = 1000
	freeToUnpack   = 64 << 20
	mostJunkLines  = 100_000
	mostJunkBytes  = 64 << 20
	junkPerCounted = 10
	longestBlank   = 16 << 20 // blank lines never reach a cursor, to be counted as junk
	maxWindow      = 128 << 20
)

var (
	errExpansion = errors.New("it unpacks to over 1,000 times its size, which is the limit; if it is a log, unpack it first")
	errBlank     = errors.New("it is compressed, and has no JSON for more than the limit of 16 MiB; if it is a log, unpack it first")
	errJunk      = errors.New("it is compressed, and more than the limit of 100,000 lines or 64 MiB in it are not this job's records; if it is a log, unpack it first")
)

// Unzstd returns the text of a zstd stream. It fails once that is far longer than any log's would be.
func Unzstd(packed io.Reader) (io.ReadCloser, error) {
	return unpack(packed, func(packed io.Reader) (io.ReadCloser, error) {
		text, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return text.IOReadCloser(), nil
	})
}

func unpack(packed io.Reader, decoder func(io.Reader) (io.ReadCloser, error)) (_ io.ReadCloser, err error) {
	u := &unpacked{packed: counted{Reader: packed}}
	u.ReadCloser, err = decoder(&u.packed)
	return u, err
}

type counted struct {
	io.Reader
	bytes int64
}

func (c *counted) Read(into []byte) (int, error) {
	n, err := c.Reader.Read(into)
	c.bytes += int64(n)
	return n, err
}

type unpacked struct {
	io.ReadCloser
	packed       counted
	bytes, blank int64 // blank since a quotation mark
}

func (u *unpacked) Read(into []byte) (int, error) {
	if u.bytes > freeToUnpack+mostExpansion*u.packed.bytes {
		return 0, errExpansion
	}
	if u.blank > longestBlank {
		return 0, errBlank
	}
	n, err := u.ReadCloser.Read(into)
	if u.bytes, u.blank = u.bytes+int64(n), u.blank+int64(n); bytes.IndexByte(into[:n], '"') >= 0 {
		u.blank = 0
	}
	return n, err
}

// junk is the lines of a log that did not count, less an allowance for each that did.
type junk struct{ lines, bytes int64 }

// add reports whether the limit is passed.
func (j *junk) add(bytes int64, counts bool) bool {
	weight := int64(1)
	if counts {
		weight = -junkPerCounted
	}
	j.lines, j.bytes = j.lines+weight, j.bytes+weight*bytes
	return j.lines > mostJunkLines || j.bytes > mostJunkBytes
}

// PackedInfo is the [fs.FileInfo] of a file that is unpacked as it is read.
type PackedInfo interface {
	fs.FileInfo
	IsPacked() bool
}

func isCompressed(text io.Reader) bool {
	switch text := text.(type) {
	case *decoded, *pausedText:
		return true
	case fs.File:
		info, _ := text.Stat() // nil after an error
		packed, ok := info.(PackedInfo)
		return ok && packed.IsPacked()
	}
	return false
}
