// Package archive reads and writes a packed job, a zip of its documents and
// its zstd-compressed logs: writing one, and reading it as if it had never
// been packed. Which files go in, and removing them, is for package pack.
package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
)

const (
	// Suffix ends an archive's name.
	Suffix = ".zip"
	// version is the zip's comment. A later one may change what members mean.
	version        = "jobmon archive-v1"
	logSuffix      = ".zst"
	manifestSuffix = ".manifest.json"
	summarySuffix  = ".summary.json"
	// LargestDocument is the limit on a member that is not a log.
	LargestDocument = 64 << 20
)

// Name returns the file name of a job's archive.
func Name(jobID string) string {
	return strings.TrimSuffix(manifest.Name(jobID), manifestSuffix) + Suffix
}

// Files is a directory in which one job may be packed, now or later. A packed
// log is there under its old name, as plain text that can be sought in. What
// the job wrote after it was packed follows what it wrote before.
//
// Files is safe for concurrent use, and holds a descriptor only for an open log.
type Files struct {
	dir  fs.FS
	name string

	mu       sync.Mutex
	contents *contents // as last seen
}

// contents is an archive's directory, which is kept while the archive is closed.
type contents struct {
	io.ReaderAt // the archive, lent while Files.mu is held
	info        fs.FileInfo
	members     map[string]*zip.File
	manifest    string
	overlaps    sync.Map // by overlapKey
}

// Over returns dir together with the archive name in it, which need not exist.
func Over(dir fs.FS, name string) *Files { return &Files{dir: dir, name: name} }

// Open looks at the loose file first: a pack that removes it has made the archive by then.
func (f *Files) Open(name string) (fs.File, error) {
	loose, looseErr := f.dir.Open(name)
	if looseErr != nil && !errors.Is(looseErr, fs.ErrNotExist) {
		return nil, looseErr
	}
	packed, err := f.openPacked(name, looseErr == nil)
	if packed == nil && err == nil {
		return loose, looseErr
	}
	if looseErr == nil {
		_ = loose.Close()
	}
	return packed, err
}

// Stat gives a packed log's size as plain text.
func (f *Files) Stat(name string) (fs.FileInfo, error) {
	info, looseErr := fs.Stat(f.dir, name)
	if looseErr == nil && !info.Mode().IsRegular() || looseErr != nil && !errors.Is(looseErr, fs.ErrNotExist) {
		return info, looseErr
	}
	packed, err := f.openPacked(name, looseErr == nil)
	if err != nil {
		return nil, err
	}
	if packed == nil {
		return info, looseErr
	}
	defer packed.Close()
	return packed.Stat()
}

// ReadDir lists the packed logs among the loose files.
func (f *Files) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.dir, name)
	if err != nil || name != "." {
		return entries, err
	}
	members, err := f.Members()
	for _, member := range members {
		if log, isLog := strings.CutSuffix(member, logSuffix); isLog {
			if info, err := f.Stat(log); err == nil {
				entries = append(entries, fs.FileInfoToDirEntry(info))
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}

// Members returns the names in the archive, if there is one, in order.
func (f *Files) Members() (names []string, err error) {
	err = f.with(func(c *contents) error {
		for name := range c.members {
			names = append(names, name)
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}

// Manifest returns the name of the archive's manifest.
func (f *Files) Manifest() (name string, err error) {
	err = f.with(func(c *contents) error { name = c.manifest; return nil })
	if err == nil && name == "" {
		err = logfile.FileError(f.name, fs.ErrNotExist)
	}
	return name, err
}

// Document returns a member as it was packed, whatever is loose; nil if there is none.
func (f *Files) Document(name string) (text []byte, err error) {
	err = f.with(func(c *contents) error {
		text, err = c.read(name)
		return err
	})
	return text, err
}

// with calls use if there is an archive.
func (f *Files) with(use func(*contents) error) error {
	file, info, err := f.openArchive()
	if file == nil {
		return err
	}
	defer file.Close()
	return f.lend(file, info, use)
}

type archiveFile interface {
	io.ReaderAt
	fs.File
}

// openArchive returns no file and no error if the job is not packed.
func (f *Files) openArchive() (archiveFile, fs.FileInfo, error) {
	info, err := fs.Stat(f.dir, f.name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil, nil
	}
	file, err := f.dir.Open(f.name)
	if err != nil {
		return nil, nil, logfile.FileError(f.name, err)
	}
	at, ok := file.(archiveFile)
	if info, err = file.Stat(); err != nil || !ok {
		return nil, nil, logfile.FileError(f.name, errors.Join(errors.New("cannot be read at random"), err, file.Close()))
	}
	return at, info, nil
}

func (f *Files) lend(file io.ReaderAt, info fs.FileInfo, use func(*contents) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.contents == nil || !Unchanged(f.contents.info, info) {
		c := &contents{ReaderAt: file, info: info}
		if err := c.list(); err != nil {
			return logfile.FileError(f.name, err)
		}
		f.contents = c
	}
	f.contents.ReaderAt = file
	if err := use(f.contents); err != nil {
		return logfile.FileError(f.name, err)
	}
	return nil
}

// Unchanged reports whether two looks saw the same file with the same contents. In object storage Sys is the ETag.
func Unchanged(a, b fs.FileInfo) bool {
	return (os.SameFile(a, b) || a.Sys() == b.Sys()) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (c *contents) list() error {
	reader, err := zip.NewReader(c, c.info.Size())
	switch {
	case errors.Is(err, zip.ErrFormat) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("not a zip archive, or cut short")
	case err != nil:
		return err
	case !strings.HasPrefix(reader.Comment, "jobmon archive-"):
		return errors.New("jobsum pack did not make this archive; unzip it and name one of its files")
	case reader.Comment != version:
		return fmt.Errorf("it is a %q and this version reads %q; upgrade jobmon", reader.Comment, version)
	}
	c.members = make(map[string]*zip.File, len(reader.File))
	for _, member := range reader.File {
		c.members[member.Name] = member
		if strings.HasSuffix(member.Name, manifestSuffix) && !strings.Contains(member.Name, "/") {
			c.manifest = member.Name
		}
	}
	if c.manifest == "" {
		return errors.New("the archive has no manifest")
	}
	return nil
}

func (c *contents) read(name string) ([]byte, error) {
	member := c.members[name]
	if member == nil {
		return nil, nil
	}
	if member.UncompressedSize64 > LargestDocument {
		return nil, fmt.Errorf("%s is larger than the limit of 64 MiB", name)
	}
	text := bytes.NewBuffer([]byte{})
	file, err := member.Open()
	if err == nil {
		defer file.Close()
		_, err = text.ReadFrom(file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	return text.Bytes(), nil
}
