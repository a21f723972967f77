// Package atomicfile writes a document to a temporary file and renames it into
// place, so that a reader on a shared file system never sees half of it.
package atomicfile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/jobmon/jobmon/internal/base/human"
)

// Encode writes document as indented JSON, the form in which every document is kept.
func Encode(w io.Writer, document any) error {
	encoder := json.NewEncoder(human.JSONWriter(w))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// WriteJSON replaces path with document.
func WriteJSON(path string, document any) error {
	return WriteFunc(path, func(w io.Writer) error { return Encode(w, document) })
}

// Write replaces path with text.
func Write(path string, text []byte) error {
	return WriteFunc(path, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// WriteFunc replaces path with what write produces. It may call write twice.
func WriteFunc(path string, write func(io.Writer) error) error {
	// The dot hides the file from dashboards' globs. The random part keeps
	// writers on different nodes apart.
	temp := filepath.Join(filepath.Dir(path), ".jobmon-"+rand.Text()+".tmp")
	err := create(temp, write)
	if err == nil {
		err = syscall.Rename(temp, path) // os.Rename calls lstat first
		// NFS can report that a rename failed when it was only sent twice.
		if errors.Is(err, fs.ErrNotExist) && holds(path, write) {
			err = nil
		}
	}
	if err != nil {
		_ = os.Remove(temp) // it may never have been made
		return &fs.PathError{Op: "write", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	return nil
}

// create leaves the mode to the umask and the directory's default ACL.
func create(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}

// holds reports whether the file at path has the text that write produces.
func holds(path string, write func(io.Writer) error) bool {
	var want bytes.Buffer
	got, err := os.ReadFile(path)
	return err == nil && write(&want) == nil && bytes.Equal(got, want.Bytes())
}
