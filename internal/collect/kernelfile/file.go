// Package kernelfile reads files in /proc and /sys cheaply: a file is opened once, and each reading is
// one pread into a reused buffer. It also parses the text formats that those files share, without
// allocating.
package kernelfile

import (
	"errors"
	"io/fs"
	"math"
	"syscall"

	"golang.org/x/sys/unix"
)

// File is a kernel file that is kept open. A nil *File reads as absent.
// It bypasses os.File, whose poller would wake for every change to a cgroup.
type File struct {
	fd          int
	path        string
	ordinary    bool // an ordinary file, as under --sysroot, which may be replaced
	nonBlocking bool // as from OpenNonBlocking
}

// Open opens path for reading.
func Open(path string) (*File, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	var system unix.Statfs_t
	if unix.Fstatfs(f.fd, &system) == nil {
		switch system.Type {
		case unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.CGROUP_SUPER_MAGIC, unix.CGROUP2_SUPER_MAGIC, unix.DEBUGFS_MAGIC:
		default:
			f.ordinary = true
		}
	}
	return f, nil
}

func open(path string) (*File, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if err != nil {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
		return &File{fd: fd, path: path}, nil
	}
}

// Descriptor returns the file's descriptor. The caller must not close it.
func (f *File) Descriptor() int { return f.fd }

// IsFromKernel reports whether the kernel itself provides the file, and not an emulation such as lxcfs.
func (f *File) IsFromKernel() bool { return f != nil && !f.ordinary }

// Close releases the descriptor.
func (f *File) Close() {
	if f != nil && f.fd >= 0 {
		_ = syscall.Close(f.fd) // nothing was written
		f.fd = -1
	}
}

// Buffer holds one reading at a time. Its zero value is ready to use.
type Buffer struct{ data []byte }

// Read returns the whole of a file that the kernel makes in one piece. The
// text is valid until the Buffer's next use.
func (b *Buffer) Read(f *File) ([]byte, error) { return b.read(f, math.MaxInt) }

// ReadList is Read for a file that the kernel makes a page at a time, where a
// short read is not the end: cgroup.procs and mountstats, for example.
func (b *Buffer) ReadList(f *File) ([]byte, error) { return b.read(f, 0) }

// ReadLines is ReadList for a list of short lines, such as /proc/net/dev. A page that has room for
// another line must be the last, which saves one read.
func (b *Buffer) ReadLines(f *File) ([]byte, error) { return b.read(f, 3072) }

// ReadPath opens, reads and closes a file that is not worth keeping open.
func (b *Buffer) ReadPath(path string) ([]byte, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return b.ReadList(f)
}

// read reads the whole file. A read of at most last bytes is the final one, unless it filled the buffer.
func (b *Buffer) read(f *File, last int) ([]byte, error) {
	if f == nil {
		return nil, fs.ErrNotExist
	}
	if f.ordinary {
		// If the file was opened as root, this user may not be allowed to open it again.
		if text, err := b.ReadPath(f.path); !errors.Is(err, fs.ErrPermission) {
			return text, err
		}
	}
	for size := 0; ; {
		if size == len(b.data) {
			b.data = append(b.data, make([]byte, max(size, 4096))...)
		}
		n, err := f.pread(b.data[size:], size)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if err != nil {
			return nil, &fs.PathError{Op: "read", Path: f.path, Err: err}
		}
		size += n
		if n <= last && size < len(b.data) {
			return b.data[:size], nil
		}
	}
}
