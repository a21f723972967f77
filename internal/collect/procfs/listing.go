package procfs

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"slices"
	"syscall"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// firstPIDPosition is where processes begin in the listing of /proc. They follow
// in order, each at a position no less than this plus its PID.
const firstPIDPosition = 256

// lister lists all of /proc, or only the newest PIDs. A full listing costs a microsecond or two per
// process, and a node with many CPUs has thousands of kernel threads.
type lister struct {
	path    string
	entries []byte
	loadavg *kernelfile.File // nil where its latest PID cannot be trusted
	buffer  kernelfile.Buffer
	// latest is the newest PID at each of the last three calls. One call is not enough: a process has its
	// PID before it is listed, and a non-member is checked twice.
	latest [3]int
}

func newLister(fs FS) *lister {
	l := &lister{path: fs.path("proc"), entries: make([]byte, 32<<10)}
	if fs == "" { // under another root, PIDs may belong to another namespace or be test data
		if l.loadavg, _ = kernelfile.OpenNonBlocking("/proc/loadavg"); !l.loadavg.IsFromKernel() {
			l.loadavg.Close()
			l.loadavg = nil
		}
	}
	return l
}

// newPIDs returns a PID that is lower than those of all new processes, or 0 if none is known. It
// reports false if no process has been started.
func (l *lister) newPIDs() (after int, some bool) {
	text, _ := l.buffer.Read(l.loadavg) // without it the latest PID is 0
	var column [5]uint64
	kernelfile.Uints(text, column[:])
	now := int(column[4])
	if l.latest[2] == 0 {
		l.latest = [3]int{now, now, now}
		return 0, true
	}
	history := [4]int{l.latest[0], l.latest[1], l.latest[2], now}
	if l.latest = [3]int(history[1:]); !slices.IsSorted(history[:]) { // PIDs have wrapped
		return 0, true
	}
	return history[0], history[0] != now
}

// list reads the directory itself, as package os does not give inode numbers.
func (l *lister) list(after int, visit func(pid int, inode uint64)) error {
	dir, err := syscall.Open(l.path, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return &fs.PathError{Op: "open", Path: l.path, Err: err}
	}
	defer func() { _ = syscall.Close(dir) }() // nothing was written
	if after > 0 {
		_, _ = syscall.Seek(dir, int64(firstPIDPosition+after), io.SeekStart) // else all are listed
	}
	for {
		n, err := syscall.ReadDirent(dir, l.entries)
		if err != nil {
			return &fs.PathError{Op: "list", Path: l.path, Err: err}
		}
		if n == 0 {
			return nil
		}
		for rest := l.entries[:n]; len(rest) > 0; { // struct linux_dirent64
			size := binary.NativeEndian.Uint16(rest[16:])
			name, _, _ := bytes.Cut(rest[19:size], []byte{0})
			if pid, ok := kernelfile.Uint(name); ok {
				visit(int(pid), binary.NativeEndian.Uint64(rest))
			}
			rest = rest[size:]
		}
	}
}
