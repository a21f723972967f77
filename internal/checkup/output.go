package checkup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/conclude"
	"github.com/jobmon/jobmon/internal/plan"
)

const outputPatience = 5 * time.Second

func checkOutput(p *plan.Plan) Check {
	dir := p.Expand(p.Dir)
	done := make(chan Check, 1)
	if !conclude.Within(outputPatience, func() { done <- checkDir(dir) }) {
		return unusable(fmt.Sprintf("%s did not respond in %v", dir, outputPatience))
	}
	return <-done
}

func unusable(found string) Check {
	return Check{Name: "output", Status: Failed, Found: found, Missing: "everything", Fix: "give --dir a directory that you can write in"}
}

// checkDir writes for real, since only that meets quotas and ACLs. A directory
// that is yet to be made is judged by its nearest ancestor.
func checkDir(dir string) Check {
	existing, found := dir, dir+" is writable"
	for _, err := os.Stat(existing); errors.Is(err, fs.ErrNotExist) && existing != "/"; _, err = os.Stat(existing) {
		existing, found = filepath.Dir(existing), dir+" can be made"
	}
	if err := tryWriting(existing); err != nil {
		return unusable(fmt.Sprintf("cannot write in %s: %v", existing, errors.Unwrap(err)))
	}
	c := Check{Name: "output", Status: OK, Found: found}
	var system unix.Statfs_t
	if unix.Statfs(existing, &system) == nil && localName(system.Type) != "" {
		c.Found += ", but looks node-local (" + localName(system.Type) + ")"
		return c.warn("the logs of other nodes, and these too from a login node", "give --dir a directory that all nodes share")
	}
	return c
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".jobmon-check-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if _, err := file.WriteString("{}\n"); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}

// localName names a file system that is never shared between nodes.
func localName(magic int64) string {
	const zfs = 0x2fc12fc1
	return map[int64]string{
		unix.TMPFS_MAGIC: "tmpfs", unix.RAMFS_MAGIC: "ramfs", unix.EXT4_SUPER_MAGIC: "ext4", unix.XFS_SUPER_MAGIC: "xfs",
		unix.BTRFS_SUPER_MAGIC: "btrfs", unix.F2FS_SUPER_MAGIC: "f2fs", unix.OVERLAYFS_SUPER_MAGIC: "overlay", zfs: "zfs",
	}[magic]
}
