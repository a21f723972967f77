package relay

import (
	"io"
	"math"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/ndjson"
)

// holdOpenFor is how late a logger may notice that the relay's file has been removed.
const holdOpenFor = 10 * time.Minute

// The types that statfs gives, which package unix lacks.
const (
	lustreMagic = 0x0bd00bd0
	gpfsMagic   = 0x47504653
	zfsMagic    = 0x2fc12fc1
)

// orders reads the relay's file as it grows. It keeps the file open where that shows what another
// node has written, since each open is a request to the metadata server.
type orders struct {
	path     string
	file     *os.File
	opened   time.Time
	position ndjson.Position
}

// read handles the requests that are new. With reopen it looks the file up by its name in any case.
func (o *orders) read(reopen bool, handle func(control.Request)) error {
	if o.file != nil && (reopen || time.Since(o.opened) > holdOpenFor) {
		o.close()
	}
	keep := !reopen
	if o.file == nil {
		file, err := os.Open(o.path)
		if err != nil {
			return err
		}
		o.file, o.opened, keep = file, time.Now(), keep && followWrites(file)
	}
	var err error
	o.position, err = readRequests(io.NewSectionReader(o.file, o.position.Offset, math.MaxInt64-o.position.Offset), o.position, handle)
	if err != nil || !keep { // NFS says that a removed file is stale
		o.close()
	}
	return nil
}

func (o *orders) close() {
	_ = o.file.Close() // it was only read
	o.file = nil
}

// followWrites makes reads of an open file see all that any node has written, if its file system can.
func followWrites(file *os.File) bool {
	var info unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &info) != nil {
		return false
	}
	switch info.Type {
	case unix.NFS_SUPER_MAGIC: // which otherwise checks its cache only on open
		_, err := unix.FcntlInt(file.Fd(), unix.F_SETFL, unix.O_DIRECT)
		return err == nil
	case lustreMagic, gpfsMagic, unix.CEPH_SUPER_MAGIC,
		unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, zfsMagic, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}
