package locate

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/job/bucket"
)

// A Folder is a directory, or a prefix in object storage, as an fs.FS. Unlike fs.Sub it can stat a FIFO without
// opening it, and takes a directory whose name is not UTF-8.
type Folder struct {
	path   string   // as the user would write it
	root   *os.Root // if not nil, nothing outside it is read
	inRoot string
}

// At returns the folder with a path.
func At(path string) Folder { return Folder{path: path} }

// Confined returns root as a folder. Neither it nor the jobs that are found in it read anything
// outside root, whatever links there are. root must stay open while they are used.
func Confined(root *os.Root) Folder { return Folder{path: root.Name(), root: root, inRoot: "."} }

// Path returns the folder's path, as the user would write it.
func (f Folder) Path() string { return f.path }

// Child returns a folder in this one.
func (f Folder) Child(name string) Folder {
	return Folder{path: join(f.path, name), root: f.root, inRoot: filepath.Join(f.inRoot, name)}
}

func (f Folder) open(name string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY // the name may be a FIFO's or a terminal's
	switch {
	case !filepath.IsLocal(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	case f.root != nil:
		return f.root.OpenFile(filepath.Join(f.inRoot, name), flags, 0)
	}
	return os.OpenFile(f.path+"/"+name, flags, 0)
}

// Changed returns when a name in the folder last came, went or was replaced. It is zero in object storage.
func (f Folder) Changed() (time.Time, error) {
	if bucket.Is(f.path) {
		return time.Time{}, nil
	}
	dir, err := f.open(".") // an NFS client would answer a stat from its cache
	if err != nil {
		return time.Time{}, err
	}
	defer dir.Close()
	info, err := dir.Stat()
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// Open is for [fs.FS].
func (f Folder) Open(name string) (fs.File, error) {
	if bucket.Is(f.path) && filepath.IsLocal(name) {
		return bucket.FS(f.path).Open(name)
	}
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// OpenNonBlocking makes a folder a logfile.NonBlockingFS.
func (f Folder) OpenNonBlocking(name string) (fs.File, error) { return f.Open(name) }

// Stat is for [fs.StatFS].
func (f Folder) Stat(name string) (fs.FileInfo, error) {
	switch {
	case !filepath.IsLocal(name):
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrInvalid}
	case bucket.Is(f.path):
		return bucket.FS(f.path).Stat(name)
	case f.root != nil:
		return f.root.Stat(filepath.Join(f.inRoot, name))
	}
	return os.Stat(f.path + "/" + name)
}

// listed is a folder whose listing is known to be only some names, so that
// rebuilding each job of a large directory does not list it again.
type listed struct {
	Folder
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
