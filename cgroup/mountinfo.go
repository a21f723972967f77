package cgroup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mount is one cgroup hierarchy, as it is mounted.
type mount struct {
	dir     string // under the sysroot
	root    string // the cgroup that dir shows; deeper than "/" in some containers
	v2      bool
	options []string // v1's controllers are among them
}

// readMounts returns the hierarchies with v1 first, because a hybrid host mounts v2 too but keeps its
// counters in v1. The freezer comes first of all, because Slurm tracks processes there.
func readMounts(sysroot string) ([]mount, error) {
	text, err := os.ReadFile(filepath.Join("/", sysroot, "proc/self/mountinfo"))
	if err != nil {
		return nil, err
	}
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	var mounts []mount
	for line := range strings.Lines(string(text)) {
		left, right, _ := strings.Cut(line, " - ")
		place, kind := strings.Fields(left), strings.Fields(right)
		if len(place) < 5 || len(kind) < 3 || kind[0] != "cgroup" && kind[0] != "cgroup2" {
			continue
		}
		mounts = append(mounts, mount{
			dir:     filepath.Join(sysroot, unescape.Replace(place[4])),
			root:    unescape.Replace(place[3]),
			v2:      kind[0] == "cgroup2",
			options: strings.Split(kind[2], ","),
		})
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return a.order() - b.order() })
	return mounts, nil
}

func (m mount) order() int {
	switch {
	case slices.Contains(m.options, "freezer"):
		return 0
	case m.v2:
		return 2
	}
	return 1
}

// dirOf returns the directory of a cgroup, if the mount shows it.
func (m mount) dirOf(cgroupPath string) (string, bool) {
	below, err := filepath.Rel(m.root, cgroupPath)
	if err != nil || !filepath.IsLocal(below) {
		return "", false
	}
	return filepath.Join(m.dir, below), true
}
