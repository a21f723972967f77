package cgroup

import (
	"os"
	"path/filepath"
	"syscall"
)

func subdirs(dir string) []string {
	var info syscall.Stat_t
	_ = syscall.Stat(dir, &info) // the count is then not known
	if children, known := countSubdirs(&info); known && children == 0 {
		return nil
	}
	entries, _ := os.ReadDir(dir) // a cgroup can go at any moment, and then has none
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// countSubdirs costs a small part of a listing. A directory has two links and one
// for each subdirectory, in cgroupfs and in most other file systems.
func countSubdirs(info *syscall.Stat_t) (count uint64, known bool) {
	if info.Nlink < 2 {
		return 0, false
	}
	return uint64(info.Nlink) - 2, true //nolint:unconvert // it is narrower on arm64
}

// walk visits dir and every cgroup below it.
func walk(dir string, visit func(dir string)) {
	visit(dir)
	for _, name := range subdirs(dir) {
		walk(filepath.Join(dir, name), visit)
	}
}
