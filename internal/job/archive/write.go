package archive

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Member is one file for an archive.
type Member struct {
	Name string
	// IsLog is true for a log, whose name gains ".zst".
	IsLog bool
	Mode  fs.FileMode
	Time  time.Time
}

// LogName returns the name of the log that a member holds, if it holds one.
func LogName(member string) (string, bool) { return strings.CutSuffix(member, logSuffix) }

// A Compressor is shared by all archives that are written at once, since its
// tables are large. It runs on no more goroutines than there are cores.
type Compressor struct{ encoder *zstd.Encoder }

// NewCompressor returns a Compressor.
func NewCompressor() (Compressor, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithWindowSize(frameSize))
	return Compressor{encoder}, err
}

// A Writer makes an archive, and remembers what it was given.
type Writer struct {
	zip     *zip.Writer
	encoder *zstd.Encoder
	written []written
}

type written struct {
	name string
	sum  string
}

// NewWriter returns a Writer to w.
func (c Compressor) NewWriter(w io.Writer) *Writer {
	return &Writer{zip: zip.NewWriter(w), encoder: c.encoder}
}

// Add adds a member, with the text that is read to its end.
func (w *Writer) Add(m Member, text io.Reader) error {
	header := &zip.FileHeader{Name: m.Name, Method: zip.Deflate, Modified: m.Time}
	if header.SetMode(m.Mode); m.IsLog {
		header.Name, header.Method = m.Name+logSuffix, zip.Store
	}
	member, err := w.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	hash := sha256.New()
	if text = io.TeeReader(text, hash); m.IsLog {
		err = writeFrames(member, text, w.encoder)
	} else {
		_, err = io.Copy(member, text)
	}
	w.written = append(w.written, written{m.Name, string(hash.Sum(nil))})
	return err
}

// Close finishes the archive. It does not close what the Writer writes to.
func (w *Writer) Close() error {
	if err := w.zip.SetComment(version); err != nil {
		return err
	}
	return w.zip.Close()
}

// Verify reads the archive name in dir as every command does, and fails unless
// each member is what was added.
func (w *Writer) Verify(dir fs.FS, name string) error {
	files := Over(alone{dir, name}, name)
	for _, member := range w.written {
		file, err := files.Open(member.name)
		if err != nil {
			return err
		}
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		_ = file.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", member.name, err)
		}
		if string(hash.Sum(nil)) != member.sum {
			return fmt.Errorf("%s: the archive does not give back what was put in", member.name)
		}
	}
	return nil
}

// alone is a directory with nothing in it but one file.
type alone struct {
	dir  fs.FS
	name string
}

func (a alone) Open(name string) (fs.File, error) {
	if name != a.name {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return a.dir.Open(name)
}
