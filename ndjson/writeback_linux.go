package ndjson

import (
	"os"

	"golang.org/x/sys/unix"
)

// isOnNFS matters because its client keeps what is written for up to 30 s.
// Other hosts cannot see it until then, and it is lost if the node dies.
func isOnNFS(file *os.File) bool {
	var info unix.Statfs_t
	return unix.Fstatfs(int(file.Fd()), &info) == nil && info.Type == unix.NFS_SUPER_MAGIC
}

// startWriteback sends what has been written, and does not wait for the server's disk as fsync would.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // a later write or the close reports an error
}
