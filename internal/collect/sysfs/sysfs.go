// Package sysfs reads the node's hardware and drivers from /sys: InfiniBand and Slingshot ports, Lustre
// clients, energy from RAPL or a Cray's counters, and CPU temperature.
//
// Opening a reader never waits for a device. A read can block for ever, so call it from a goroutine
// that can be abandoned. A reader's totals start at its first reading. Its errors are written for the
// user: the cause, then what to do.
package sysfs

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// FS is the directory that holds proc and sys. "" is the real root.
type FS string

func (fs FS) path(name string) string { return filepath.Join("/", string(fs), name) }

// entries returns the paths in dir whose names begin with prefix. Unlike a glob, it allows any character in dir.
func entries(dir, prefix string) (paths []string) {
	list, _ := os.ReadDir(dir) // a directory that cannot be listed counts as empty
	for _, entry := range list {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// reader reads one-line files.
type reader struct{ buffer kernelfile.Buffer }

func (r *reader) text(path ...string) string {
	text, _ := r.buffer.ReadPath(filepath.Join(path...)) // absent reads as empty
	return strings.TrimSpace(string(text))
}

func (r *reader) number(path string) (uint64, bool) {
	text, _ := r.buffer.ReadPath(path) // absent is no number
	return parseCounter(text)
}

// parseCounter leaves out a time that follows "@".
func parseCounter(text []byte) (uint64, bool) {
	text, _, _ = bytes.Cut(text, []byte{'@'})
	n, ok := kernelfile.Uint(text)
	return n, ok && n != math.MaxUint64 // a removed device reads as all ones
}

// resettableCounter is a counter that an administrator's tools can set to zero.
type resettableCounter struct {
	total, last uint64
	known       bool
}

// observe treats a decrease as a reset to zero, and so counts the whole new value. It does not if that
// value is over limit, the most that can have been added since the last reading.
func (c *resettableCounter) observe(n, limit uint64) {
	switch {
	case !c.known:
	case n >= c.last:
		c.total += n - c.last
	case n <= limit:
		c.total += n
	}
	c.last, c.known = n, true
}

// fastestLink is 800 Gb/s, in bytes a second.
const fastestLink = 100e9

// maxIncrease returns the most that a counter can have risen by between two readings.
func maxIncrease(perSec float64, from, to time.Time) uint64 {
	return uint64(perSec * min(max(to.Sub(from).Seconds(), 1), 1e6))
}
