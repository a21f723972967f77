// Package jobfile owns opening a job's files as they are found on disk: logs
// that may have been compressed, and documents of bounded size.
package jobfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	maxDocument = 64 << 20
	maxWindow   = 128 << 20
)

// Plain returns a log's name without the suffix that compression added.
func Plain(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".zst"), ".gz")
}

// OpenLog opens the log name, or else its .zst or .gz, at an offset in its
// plain text. It also returns the name that it found.
func OpenLog(fsys fs.FS, name string, offset int64) (io.ReadCloser, string, error) {
	for _, found := range []string{name, name + ".zst", name + ".gz"} {
		file, err := open(fsys, found)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, found, err
		}
		text, err := decompress(file, found)
		if err == nil {
			err = skip(text, offset)
		}
		if err != nil {
			_ = file.Close()
			return nil, found, Fault(found, err)
		}
		return text, found, nil
	}
	return nil, name, Fault(name, fs.ErrNotExist)
}

// open refuses what is not a file: opening a FIFO would wait for ever.
func open(fsys fs.FS, name string) (fs.File, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, Fault(name, err)
	}
	if !info.Mode().IsRegular() {
		return nil, Fault(name, errors.New("not an ordinary file"))
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, Fault(name, err)
	}
	return file, nil
}

type decompressor struct {
	io.ReadCloser
	file fs.File
}

func (d decompressor) Close() error { return errors.Join(d.ReadCloser.Close(), d.file.Close()) }

func decompress(file fs.File, name string) (io.ReadCloser, error) {
	switch {
	case strings.HasSuffix(name, ".zst"):
		text, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decompressor{text.IOReadCloser(), file}, nil
	case strings.HasSuffix(name, ".gz"):
		text, err := gzip.NewReader(file)
		return decompressor{text, file}, err
	}
	if at, ok := file.(io.ReaderAt); ok {
		head := make([]byte, 2)
		if _, err := at.ReadAt(head, 0); err == nil && isUTF16(head) {
			return nil, errUTF16
		}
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

// ReadJSON reads the document name into a value.
func ReadJSON(fsys fs.FS, name string, into any) error {
	file, err := open(fsys, name)
	if err != nil {
		return err
	}
	defer file.Close()
	tooLarge := Fault(name, errors.New("larger than the limit of 64 MiB"))
	if info, err := file.Stat(); err == nil && info.Size() > maxDocument {
		return tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(file, maxDocument+1))
	if err != nil {
		return Fault(name, err)
	}
	if len(text) > maxDocument {
		return tooLarge
	}
	text = bytes.TrimPrefix(bytes.TrimRight(text, "\x00"), []byte("\ufeff"))
	if err := json.Unmarshal(text, into); err != nil {
		return Fault(name, explain(text, err))
	}
	return nil
}

func explain(text []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		switch {
		case len(bytes.TrimSpace(text)) == 0:
			return errors.New("the file is empty")
		case isUTF16(text):
			return errUTF16
		}
		return fmt.Errorf("not JSON at line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte{'\n'}), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("holds a JSON %s, not an object", mismatch.Value)
		}
		key := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:] // the path has Go's names in it
		return fmt.Errorf("the key %q cannot hold a JSON %s", key, mismatch.Value)
	}
	return err
}

// errUTF16 is the fault of a file that a Windows tool has saved again.
var errUTF16 = errors.New("the file is UTF-16; convert it with iconv -f UTF-16 -t UTF-8")

// isUTF16 reports whether text begins with that encoding's byte order mark.
func isUTF16(text []byte) bool {
	return bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff})
}

// Fault returns err as "name: cause", naming the file once.
func Fault(name string, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	if Plain(name) != name && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = errors.New("the compressed file is cut short")
	}
	return fmt.Errorf("%s: %w", name, err)
}
