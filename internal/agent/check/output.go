package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/dircache"
)

func checkOutput(p *config.Plan) Check {
	dir := p.Expand(p.Dir)
	done := make(chan Check, 1)
	if !timeout.Run(timeout.CheckDir, func() { done <- checkDir(dir) }) {
		return unusable(fmt.Sprintf("%s did not respond in %v", dir, timeout.CheckDir))
	}
	return <-done
}

func unusable(found string) Check {
	return Check{Name: "output", Status: Failed, Found: found, Missing: "everything", Fix: "give --dir a directory that you can write in"}
}

// checkDir writes for real, since only that meets quotas and ACLs. A directory
// that is yet to be made is judged by its nearest ancestor.
func checkDir(dir string) Check {
	dircache.Refresh(dir)
	existing, found := dir, dir+" is writable"
	for _, err := os.Stat(existing); errors.Is(err, fs.ErrNotExist) && existing != "/"; _, err = os.Stat(existing) {
		existing, found = filepath.Dir(existing), dir+" can be made"
	}
	if err := tryWriting(existing); err != nil {
		return unusable(fmt.Sprintf("cannot write in %s: %v", existing, errors.Unwrap(err)))
	}
	c := Check{Name: "output", Status: OK, Found: found}
	local := []string{"tmpfs", "ramfs", "rootfs", "ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "overlay"}
	if kind := fileSystemOf(existing); slices.Contains(local, kind) {
		c.Found += ", but looks node-local (" + kind + ")"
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

// fileSystemOf returns the type of the mount that holds dir. statfs would not
// do: over 9p it gives the server's own.
func fileSystemOf(dir string) (kind string) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	mounts, _ := os.ReadFile("/proc/self/mountinfo") // without it, nothing looks local
	longest := 0
	for line := range strings.Lines(string(mounts)) {
		left, right, _ := strings.Cut(line, " - ")
		if fields := strings.Fields(left); len(fields) > 4 {
			point := strings.TrimSuffix(strings.ReplaceAll(fields[4], `\040`, " "), "/") + "/"
			if len(point) >= longest && strings.HasPrefix(dir+"/", point) {
				longest = len(point)
				kind, _, _ = strings.Cut(right, " ")
			}
		}
	}
	return kind
}
