package sysfs

import (
	"bytes"
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

const (
	lustreDir    = "/sys/kernel/debug/lustre/llite"
	oldLustreDir = "/proc/fs/lustre/llite"
)

// Lustre reads the client's counters for each mount. From Lustre 2.12 they are
// in debugfs, so the files that root opened are kept open.
type Lustre struct {
	fs     FS
	buffer kernelfile.Buffer
	mounts map[string]*lustreMount
	read   time.Time
	seen   bool // some mount has been read
}

type lustreMount struct {
	file  *kernelfile.File     // nil once it has gone
	bytes [2]resettableCounter // read and written
}

// OpenLustre opens the counters of the present mounts, if there are any.
func (fs FS) OpenLustre() *Lustre {
	l := &Lustre{fs: fs, mounts: map[string]*lustreMount{}}
	l.discover()
	return l
}

func (l *Lustre) discover() {
	for _, top := range []string{lustreDir, oldLustreDir} {
		for _, dir := range entries(l.fs.path(top), "") {
			name := filepath.Base(dir)
			m := l.mounts[name]
			if m != nil && m.file != nil {
				continue
			}
			file, err := kernelfile.Open(filepath.Join(dir, "stats"))
			if err != nil {
				continue
			}
			if m == nil {
				m = &lustreMount{}
			}
			m.file, l.mounts[name] = file, m
		}
	}
}

// Read returns the bytes read and written. A thorough reading looks for new
// mounts, which count from then on.
func (l *Lustre) Read(now time.Time, thorough bool) (kernelfile.Transfer, error) {
	if thorough && !l.read.IsZero() {
		l.discover()
	}
	var total kernelfile.Transfer
	for _, m := range l.mounts {
		switch text, err := l.buffer.ReadList(m.file); {
		case err != nil:
			m.file.Close()
			m.file = nil
		case len(bytes.TrimSpace(text)) > 0: // even cleared counters have a line for the time
			counts, limit := parseLustreStats(text), maxIncrease(fastestLink, l.read, now)
			m.bytes[0].observe(counts.ReadBytes, limit)
			m.bytes[1].observe(counts.WriteBytes, limit)
			l.seen = true
		}
		total.ReadBytes += m.bytes[0].total
		total.WriteBytes += m.bytes[1].total
	}
	l.read = now
	switch {
	case l.seen:
		return total, nil
	case entries(l.fs.path("sys/fs/lustre/llite"), "") != nil:
		return total, kernelfile.Fixable("the Lustre client's counters are in /sys/kernel/debug, which only root can read",
			"start jobmon from the site's prologue")
	}
	return total, kernelfile.Absent("no Lustre file system is mounted", "no action is needed")
}

// Path returns where this client keeps its counters.
func (l *Lustre) Path() string {
	if entries(l.fs.path(oldLustreDir), "") != nil && entries(l.fs.path(lustreDir), "") == nil {
		return oldLustreDir
	}
	return lustreDir
}

// Close releases the files.
func (l *Lustre) Close() {
	for _, m := range l.mounts {
		m.file.Close()
	}
}

// parseLustreStats parses lines such as "read_bytes 25 samples [bytes] 1 4096 8200": a count, the
// minimum, the maximum and the sum. A sum of squares may follow. A counter that is still zero has no
// line.
func parseLustreStats(text []byte) kernelfile.Transfer {
	sum := func(key string) uint64 {
		line, _ := kernelfile.After(text, key)
		var columns [6]uint64
		kernelfile.Uints(line, columns[:])
		return columns[5]
	}
	return kernelfile.Transfer{ReadBytes: sum("read_bytes"), WriteBytes: sum("write_bytes")}
}
