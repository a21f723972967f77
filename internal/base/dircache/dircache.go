// Package dircache makes an NFS client look again for names that it did not find.
//
// The client remembers "no such file" until it sees that the directory has
// changed, and by default it checks that only every 30 to 60 s. Code that waits
// for a file that another host makes, or concludes something from its absence,
// must refresh the directory first. That is one request to the server.
package dircache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Refresh refreshes dir. If dir itself seems to be absent, it refreshes the
// directories above it too. Errors are left for the caller's next call to find.
func Refresh(dir string) {
	dir = filepath.Clean(dir)
	if parent := filepath.Dir(dir); errors.Is(open(dir), fs.ErrNotExist) && parent != dir {
		Refresh(parent)
		_ = open(dir)
	}
}

// open is enough, since NFS checks whatever is opened by its name.
func open(dir string) error {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err == nil {
		err = unix.Close(fd)
	}
	return err
}

// RefreshFS refreshes the directory that is the root of fsys.
func RefreshFS(fsys fs.FS) {
	dir, err := fsys.Open(".")
	if err != nil {
		return
	}
	defer dir.Close()
	if file, ok := dir.(*os.File); ok {
		_ = unix.Statx(int(file.Fd()), "", unix.AT_EMPTY_PATH|unix.AT_STATX_FORCE_SYNC, unix.STATX_CTIME, new(unix.Statx_t))
	}
}
