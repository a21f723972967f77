package kernelfile

import (
	"math/bits"
	"syscall"
	"unsafe"
)

// OpenNonBlocking is Open for a file that the kernel generates from memory, with no lock that a device
// or a file system can hold. Its reads bypass Go's scheduler, which would otherwise keep its monitor
// thread awake for the whole sample. A read that did block would stop every goroutine.
func OpenNonBlocking(path string) (*File, error) {
	f, err := Open(path)
	if err == nil {
		f.nonBlocking = bits.UintSize == 64 // on 32-bit systems the calls take other arguments
	}
	return f, err
}

func (f *File) pread(into []byte, offset int) (int, error) {
	if !f.nonBlocking {
		return syscall.Pread(f.fd, into, int64(offset))
	}
	n, _, errno := syscall.RawSyscall6(syscall.SYS_PREAD64,
		uintptr(f.fd), uintptr(unsafe.Pointer(&into[0])), uintptr(len(into)), uintptr(offset), 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// Links returns the file's number of hard links, or 0 if that cannot be told.
func (f *File) Links() uint64 {
	var info syscall.Stat_t
	switch {
	case f == nil:
	case f.nonBlocking:
		_, _, _ = syscall.RawSyscall(syscall.SYS_FSTAT, uintptr(f.fd), uintptr(unsafe.Pointer(&info)), 0)
	default:
		_ = syscall.Fstat(f.fd, &info)
	}
	return uint64(info.Nlink) //nolint:unconvert // it is narrower on arm64
}
