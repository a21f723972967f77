package locate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/job/bucket"
)

// direntBuffers hold about 4,000 names each. Package os reads 150 at a time.
var direntBuffers = sync.Pool{New: func() any { return new([256 << 10]byte) }} //nolint:gochecknoglobals // a cache

// names keeps only what may be a job's: a scratch directory can hold millions of other files.
func (f Folder) names() (files []name, dirs []string, err error) {
	if !bucket.Is(f.path) {
		return f.dirents()
	}
	entries, err := bucket.FS(f.path).ReadDir(".")
	for _, entry := range entries {
		switch info, _ := entry.Info(); { // it has that already
		case entry.IsDir() && !strings.HasPrefix(entry.Name(), "."):
			dirs = append(dirs, entry.Name())
		case strings.HasPrefix(entry.Name(), prefix):
			files = append(files, name{entry.Name(), uint64(info.ModTime().Unix()<<24 + info.Size())})
		}
	}
	return files, dirs, err
}

// dirents reads the entries itself because package os calls stat for every one in an os.Root, and
// drops the inode's number, which tells that a summary has been replaced.
func (f Folder) dirents() (files []name, dirs []string, err error) {
	dir, err := f.open(".")
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	fd, buffer := int(dir.Fd()), direntBuffers.Get().(*[256 << 10]byte)
	defer direntBuffers.Put(buffer)
	for {
		n, err := unix.ReadDirent(fd, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n <= 0 {
			return files, dirs, err
		}
		for rest := buffer[:n]; len(rest) > 0; {
			var layout unix.Dirent
			size := binary.NativeEndian.Uint16(rest[unsafe.Offsetof(layout.Reclen):])
			inode, kind := binary.NativeEndian.Uint64(rest[unsafe.Offsetof(layout.Ino):]), rest[unsafe.Offsetof(layout.Type)]
			text, _, _ := bytes.Cut(rest[unsafe.Offsetof(layout.Name):size], []byte{0})
			rest = rest[size:]
			switch isOurs := bytes.HasPrefix(text, []byte(prefix)); {
			case bytes.HasPrefix(text, []byte(".")):
			case kind == unix.DT_DIR, kind == unix.DT_UNKNOWN && !isOurs && isDirIn(fd, string(text)):
				dirs = append(dirs, string(text))
			case isOurs:
				files = append(files, name{string(text), inode})
			}
		}
	}
}

// isDirIn is for a file system whose listings give no types.
func isDirIn(dir int, name string) bool {
	var info unix.Stat_t
	return unix.Fstatat(dir, name, &info, unix.AT_SYMLINK_NOFOLLOW) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}
