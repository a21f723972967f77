package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/internal/logfile"
)

var errChanged = errors.New("it changed while the job was being packed; the job may be running again")

// originals are a job's files as they were when packing began. As an fs.FS it
// gives those and nothing else, so that a link or a swap cannot get another's
// file into the archive when root packs a user's job.
type originals struct {
	dir   *os.Root
	seen  map[string]fs.FileInfo // nil for one that was absent
	owner *syscall.Stat_t        // of the first
	mode  fs.FileMode            // what all of them allow
	last  time.Time              // the latest change to one
}

func newOriginals(dir *os.Root) *originals {
	return &originals{dir: dir, seen: map[string]fs.FileInfo{}, mode: 0o666}
}

// add takes note of a file, or of its absence.
func (o *originals) add(name string) error {
	info, err := o.dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		o.seen[name] = nil
		return nil
	}
	if err != nil {
		return logfile.FileError(name, err)
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	switch {
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: a link, or not an ordinary file; pack the job where its files are", name)
	case o.owner == nil:
		o.owner = stat
	case stat.Uid != o.owner.Uid:
		return fmt.Errorf("%s: its owner is not that of the job's other files", name)
	case stat.Gid != o.owner.Gid:
		o.mode &^= 0o070
	}
	o.seen[name], o.mode = info, o.mode&info.Mode()
	if info.ModTime().After(o.last) {
		o.last = info.ModTime()
	}
	return nil
}

func (o *originals) Stat(name string) (fs.FileInfo, error) {
	if o.seen[name] == nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return o.seen[name], nil
}

func (o *originals) Open(name string) (fs.File, error) {
	then, err := o.Stat(name)
	if err != nil {
		return nil, err
	}
	file, err := o.dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: causeOf(err)}
	}
	if now, err := file.Stat(); err != nil || !os.SameFile(then, now) {
		_ = file.Close()
		return nil, &fs.PathError{Op: "open", Path: name, Err: errChanged}
	}
	return file, nil
}

// causeOf keeps a file that has gone from passing for one that never was.
func causeOf(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errChanged
	}
	return errors.Unwrap(err)
}

// check fails unless each of the named files is as it was.
func (o *originals) check(names ...string) error {
	for _, name := range names {
		if err := o.checkAt(name, name); err != nil {
			return err
		}
	}
	return nil
}

// checkAt opens the file at path: on NFS a stat alone may give what this host saw a minute ago.
func (o *originals) checkAt(name, path string) error {
	var now fs.FileInfo
	file, err := o.dir.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		defer file.Close()
		now, err = file.Stat()
	} else if !errors.Is(err, fs.ErrNotExist) {
		now, err = o.dir.Lstat(path)
	}
	if then := o.seen[name]; then == nil && errors.Is(err, fs.ErrNotExist) || then != nil && err == nil && archive.Unchanged(then, now) {
		return nil
	}
	return logfile.FileError(name, errChanged)
}

// present returns those of names that existed.
func (o *originals) present(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return o.seen[name] == nil })
}

// adopt gives a new file the originals' owner and group, and lets nobody read it who could not read them all.
func (o *originals) adopt(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	mode := o.mode
	if stat.Uid != o.owner.Uid && file.Chown(int(o.owner.Uid), -1) != nil {
		return errors.New("the job's files are another user's; only their owner and root can pack them")
	}
	if stat.Gid != o.owner.Gid && file.Chown(-1, int(o.owner.Gid)) != nil {
		mode &^= 0o070
	}
	if err := file.Chmod(mode); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
