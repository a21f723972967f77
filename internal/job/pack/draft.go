package pack

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/jobmon/jobmon/internal/logfile"
)

const draftMark = ".packing-"

// draftName is random, so that two packs of one job never use one file.
func draftName(name string) string { return "." + name + draftMark + rand.Text()[:8] }

// writeDraft makes a hidden file that is to become name, and syncs it.
func (o *originals) writeDraft(name string, fill func(io.Writer) error) (draft string, err error) {
	draft = draftName(name)
	file, err := o.dir.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", logfile.FileError(name, err)
	}
	defer file.Close()
	buffer := bufio.NewWriterSize(file, 256<<10)
	for _, step := range []func() error{func() error { return o.adopt(file) }, func() error { return fill(buffer) }, buffer.Flush, file.Sync, file.Close} {
		if err := step(); err != nil {
			_ = o.dir.Remove(draft)
			if path, ok := errors.AsType[*fs.PathError](err); ok && path.Path != file.Name() {
				return "", logfile.FileError(path.Path, err)
			}
			return "", logfile.FileError(name, err)
		}
	}
	return draft, nil
}

// publish renames a draft, and makes that last through a crash.
func (o *originals) publish(draft, name string) error {
	if err := o.dir.Rename(draft, name); err != nil {
		return logfile.FileError(name, errors.Unwrap(err))
	}
	dir, err := o.dir.Open(".")
	if err == nil {
		defer dir.Close()
		err = dir.Sync()
	}
	// Some network file systems cannot sync a directory: their renames are synchronous.
	if err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return logfile.FileError(name, err)
	}
	return nil
}

// sweeper removes the hidden files of packs that were killed. Should one be at work
// still, its rename fails, and it removes nothing.
type sweeper struct {
	drafts sync.Map // by directory, a function that lists it once
}

func (s *sweeper) sweep(path string, dir *os.Root, names []string) {
	list, _ := s.drafts.LoadOrStore(path, sync.OnceValue(func() []string { return draftsIn(path) }))
	for _, draft := range list.(func() []string)() {
		for _, name := range names {
			if strings.HasPrefix(draft, "."+name+draftMark) {
				_ = dir.Remove(draft) // it only takes up room
			}
		}
	}
}

func draftsIn(path string) (drafts []string) {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	for err == nil {
		var names []string
		names, err = dir.Readdirnames(1024)
		for _, name := range names {
			if strings.Contains(name, draftMark) {
				drafts = append(drafts, name)
			}
		}
	}
	return drafts
}
