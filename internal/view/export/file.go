package export

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/jobmon/jobmon/internal/logfile"
)

// File replaces path with the table, whole or not at all, and returns the number of rows.
func (e *Exporter) File(ctx context.Context, path string, jobs []Job) (rows int, err error) {
	fill := func(w io.Writer) (err error) {
		rows, err = e.Stream(ctx, w, jobs)
		return err
	}
	info, err := os.Stat(path)
	target := resolved(path)
	switch {
	case err == nil && info.IsDir():
		return 0, fmt.Errorf("%s is a directory; name a file in it", path)
	case err == nil && !info.Mode().IsRegular(): // a pipe or a device, which a rename would destroy
		err = create(path, os.O_WRONLY, fill)
	case regexp.MustCompile(`^psutil_.*\.(log|json|zip|zst|gz)$`).MatchString(filepath.Base(target)):
		return 0, fmt.Errorf("%s is named as a job's own files are; choose another name", path)
	default:
		draft := draftOf(target)
		defer os.Remove(draft)
		if err = create(draft, newFile, fill); err == nil && info != nil {
			err = os.Chmod(draft, info.Mode().Perm())
		}
		if err == nil {
			err = os.Rename(draft, target)
		}
	}
	if err != nil {
		return 0, logfile.FileError(path, err)
	}
	return rows, nil
}

const newFile = os.O_WRONLY | os.O_CREATE | os.O_EXCL

// resolved makes a rename replace what a link leads to, and not the link.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// draftOf returns a name beside path that query engines pass over.
func draftOf(path string) string {
	return filepath.Join(filepath.Dir(path), ".jobsum-"+rand.Text()+".tmp")
}

func create(path string, flags int, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := bufio.NewWriterSize(file, 256<<10)
	if err := fill(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	if flags == newFile {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
