package cgroup

import (
	"os"
	"path/filepath"
	"syscall"
)

// In cgroupfs and most other file systems, a directory has leafLinks links plus one for each
// subdirectory. Others always report 1. Reading the link count is far cheaper than listing.
const leafLinks = 2

func subdirs(dir string) []string {
	var info syscall.Stat_t
	if syscall.Stat(dir, &info) == nil && info.Nlink == leafLinks {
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

// walk visits dir and every cgroup below it.
func walk(dir string, visit func(dir string)) {
	visit(dir)
	for _, name := range subdirs(dir) {
		walk(filepath.Join(dir, name), visit)
	}
}
