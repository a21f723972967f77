package logfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jobmon/jobmon/internal/base/fastjson"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

const (
	maxDocument = 64 << 20
	// An entry of two bytes can take hundreds in memory. Real ones are too long to reach this.
	maxList = 4 * schema.MaxNodes
)

// ReadJSON reads the document name into a value.
func ReadJSON(fsys fs.FS, name string, into any) error {
	file, err := openDocument(fsys, name)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := buffers.Get().(*documentBuffer)
	defer buffers.Put(buffer)
	text, err := buffer.read(file)
	if err == nil {
		err = parseDocument(text, into)
	}
	if err != nil {
		return FileError(name, err)
	}
	return nil
}

// A NonBlockingFS opens even a FIFO without waiting. That saves a stat before
// each open, which is a request to the server on a cluster's file system.
type NonBlockingFS interface {
	OpenNonBlocking(name string) (fs.File, error)
}

func openDocument(fsys fs.FS, name string) (fs.File, error) {
	quick, ok := fsys.(NonBlockingFS)
	if !ok {
		return open(fsys, name)
	}
	file, err := quick.OpenNonBlocking(name)
	if err != nil {
		return nil, FileError(name, err)
	}
	return file, nil
}

// documentBuffer is reused, since a list of jobs reads thousands of documents.
type documentBuffer struct {
	raw  bytes.Buffer
	text []byte
}

var buffers = sync.Pool{New: func() any { return new(documentBuffer) }} //nolint:gochecknoglobals // a cache

func (b *documentBuffer) read(file fs.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not an ordinary file")
	}
	limit := int64(maxDocument + 1)
	if _, plain := file.(*os.File); plain && info.Size() > 0 {
		limit = info.Size() // which saves the read that finds the end; an archive needs that for its checksum
	}
	if b.raw.Reset(); info.Size() <= maxDocument {
		if size := int(info.Size()) + bytes.MinRead; b.raw.Cap() < size { // Grow takes twice that under the race detector
			b.raw = *bytes.NewBuffer(make([]byte, 0, size))
		}
		_, err = b.raw.ReadFrom(io.LimitReader(file, limit))
	}
	if info.Size() > maxDocument || b.raw.Len() > maxDocument {
		return nil, errors.New("larger than the limit of 64 MiB")
	}
	if err == nil {
		b.text, _, err = transform.Append(unicode.BOMOverride(transform.Nop), b.text[:0], b.raw.Bytes())
	}
	return b.text, err
}

func parseDocument(text []byte, into any) error {
	if text = bytes.TrimLeft(bytes.TrimRight(text, "\x00 \t\r\n"), "\x00"); len(text) == 0 {
		return errors.New("the file is empty")
	}
	longest := maxList
	if _, listsNodes := into.(*schema.Manifest); listsNodes {
		longest = schema.MaxNodes
	}
	if len(text) > 2*longest && fastjson.LongestList(text) > longest {
		return fmt.Errorf("a list in it is longer than the limit of %d nodes allows", schema.MaxNodes)
	}
	return explainDocument(text, fastjson.Unmarshal(text, into))
}

func explainDocument(text []byte, err error) error {
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = json.Unmarshal(text, new(struct{})) // fastjson rewrites numbers, which moves offsets
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:syntax.Offset]
		err = nameCharacter(err, text, syntax)
		return fmt.Errorf("not JSON at line %d: %w", 1+max(bytes.Count(before, []byte{'\n'}), bytes.Count(before, []byte{'\r'})), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("holds a JSON %s, not an object", mismatch.Value)
		}
		return fmt.Errorf("the key %q cannot hold a JSON %.40s", mismatch.Field, mismatch.Value)
	}
	return err
}

// nameCharacter rewords err if the parser stopped at a character that is not ASCII.
func nameCharacter(err error, text []byte, syntax *json.SyntaxError) error {
	if syntax.Offset == 0 || syntax.Offset == int64(len(text)) { // the text may just be cut short
		return err
	}
	_, size := utf8.DecodeLastRune(text[:syntax.Offset]) // the offset is after the character
	return human.SyntaxError(err, text[int(syntax.Offset)-size:])
}
