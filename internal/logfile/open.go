package logfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Plain returns a log's name without the suffix that compression added.
func Plain(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".zst"), ".gz")
}

// Open opens the log name, or else its .zst or .gz, at an offset in its
// plain text. It also returns the name that it found.
func Open(fsys fs.FS, name string, offset int64) (io.ReadCloser, string, error) {
	for _, found := range []string{name, name + ".zst", name + ".gz"} {
		file, err := open(fsys, found)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, found, err
		}
		text, err := decode(file, found)
		if err == nil {
			err = skip(text, offset)
		}
		if err != nil {
			_ = file.Close()
			return nil, found, FileError(found, err)
		}
		return text, found, nil
	}
	return nil, name, FileError(name, fs.ErrNotExist)
}

// open refuses what is not a file: opening a FIFO would wait for ever.
func open(fsys fs.FS, name string) (fs.File, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, FileError(name, err)
	}
	if !info.Mode().IsRegular() {
		return nil, FileError(name, errors.New("not an ordinary file"))
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, FileError(name, err)
	}
	return file, nil
}

// decoded is the text of a file that is compressed.
type decoded struct {
	io.ReadCloser
	file   *reopenable
	memory int64 // that the decoder takes
}

func (d *decoded) Close() error { return errors.Join(d.ReadCloser.Close(), d.file.Close()) }

// decode goes by a file's first bytes too, since names get changed.
func decode(file fs.File, name string) (io.ReadCloser, error) {
	var head [zstd.HeaderMaxSize]byte
	if at, ok := file.(io.ReaderAt); ok {
		_, _ = at.ReadAt(head[:], 0) // reading the text will meet any error again
	}
	packed := &reopenable{File: file}
	switch {
	case string(head[:4]) == "\x28\xb5\x2f\xfd" || strings.HasSuffix(name, ".zst"):
		text, err := Unzstd(packed)
		return &decoded{text, packed, decoderBytes(head[:])}, err
	case string(head[:2]) == "\x1f\x8b" || strings.HasSuffix(name, ".gz"):
		text, err := unpack(packed, func(packed io.Reader) (io.ReadCloser, error) { return gzip.NewReader(packed) })
		return &decoded{text, packed, decoderBytes(head[:])}, err
	case isUTF16(head[:]):
		return nil, errUTF16
	}
	return file, nil
}

func skip(text io.Reader, offset int64) (err error) {
	if seeker, ok := text.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, text, offset)
	}
	return err
}

// errUTF16 is the error of a file that a Windows tool has saved again.
var errUTF16 = errors.New("the file is UTF-16; convert it with iconv -f UTF-16 -t UTF-8")

// isUTF16 reports whether text begins with that encoding's byte order mark.
func isUTF16(text []byte) bool {
	return bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff})
}

// FileError returns err as "name: cause", naming the file once.
func FileError(name string, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	if Plain(name) != name && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = errors.New("the compressed file is cut short")
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = errors.New("window size exceeded: the limit is 128 MiB; unpack it with zstd -d --long=31")
	}
	return fmt.Errorf("%s: %w", name, err)
}
