package locate

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// folder is a directory as an fs.FS. Unlike fs.Sub it can stat a FIFO without
// opening it, and takes a directory whose name is not UTF-8.
type folder struct {
	path   string   // as the user would write it
	root   *os.Root // if not nil, nothing outside it is read
	inRoot string
}

func (f folder) child(name string) folder {
	return folder{path: filepath.Join(f.path, name), root: f.root, inRoot: filepath.Join(f.inRoot, name)}
}

func (f folder) open(name string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY // the name may be a FIFO's or a terminal's
	switch {
	case !filepath.IsLocal(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	case f.root != nil:
		return f.root.OpenFile(filepath.Join(f.inRoot, name), flags, 0)
	}
	return os.OpenFile(f.path+"/"+name, flags, 0)
}

func (f folder) Open(name string) (fs.File, error) {
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// OpenNonBlocking makes a folder a logfile.NonBlockingFS.
func (f folder) OpenNonBlocking(name string) (fs.File, error) { return f.Open(name) }

func (f folder) Stat(name string) (fs.FileInfo, error) {
	switch {
	case !filepath.IsLocal(name):
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrInvalid}
	case f.root != nil:
		return f.root.Stat(filepath.Join(f.inRoot, name))
	}
	return os.Stat(f.path + "/" + name)
}

// listed is a folder whose listing is known to be only some names, so that
// rebuilding each job of a large directory does not list it again.
type listed struct {
	folder
	names []string
}

func (l listed) ReadDir(string) (entries []fs.DirEntry, err error) {
	for _, name := range l.names {
		if info, err := l.Stat(name); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}
