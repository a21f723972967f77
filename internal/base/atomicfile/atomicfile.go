// Package atomicfile owns the way that documents reach a shared file system:
// whole, by rename, so that a reader never sees half of one.
package atomicfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteJSON replaces path with document.
func WriteJSON(path string, document any) error {
	var text bytes.Buffer
	if err := Encode(&text, document); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return Write(path, text.Bytes())
}

// Write replaces path with text.
func Write(path string, text []byte) error {
	// The dot hides the draft from dashboards' globs; the random part keeps
	// writers on different nodes apart.
	draft := filepath.Join(filepath.Dir(path), ".jobmon-"+rand.Text()+".tmp")
	err := create(draft, text)
	if err == nil {
		err = rename(draft, path, text)
	}
	if err != nil {
		_ = os.Remove(draft) // it may never have been made
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	return nil
}

// create leaves the mode to the umask and the directory's default ACL.
func create(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// rename checks the target, because NFS can report that a rename failed when
// it was only sent twice.
func rename(draft, path string, text []byte) error {
	err := os.Rename(draft, path)
	if errors.Is(err, fs.ErrNotExist) {
		if there, _ := os.ReadFile(path); bytes.Equal(there, text) {
			return nil
		}
	}
	return err
}
