package sampler

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// spaceEvery keeps the requests to a file server few, and the value fresh for a view, which shows none over a minute old.
const spaceEvery = 54500 * time.Millisecond

// Directory is one that the job uses.
type Directory struct {
	Use  string // as in schema.Filesystem.Uses
	Path string
}

// Watch starts measuring the free space on the file systems of dirs. Empty and relative paths are ignored.
func (s *Sampler) Watch(dirs []Directory) {
	if s.config.disables(schema.SourceDiskSpace) {
		return
	}
	m := &s.space
	for _, dir := range dirs {
		if !filepath.IsAbs(dir.Path) {
			continue
		}
		i := slices.IndexFunc(m.dirs, func(w *watched) bool { return w.path == dir.Path })
		if i < 0 {
			i, m.dirs = len(m.dirs), append(m.dirs, &watched{path: dir.Path})
		}
		m.dirs[i].uses = append(m.dirs[i].uses, dir.Use)
	}
	m.startRead(s.now)
}

// spaceMeter reads each directory separately, so that a hung mount does not hide the others.
type spaceMeter struct {
	dirs        []*watched
	measure     func(path string, last *space) space
	lastStarted time.Time
	fresh       bool // an answer has come since the last event
}

type watched struct {
	path      string
	uses      []string
	asyncRead asyncRead[space]
	last      *space // nil while it does not answer
}

// space is one file system's, in bytes.
type space struct {
	device                 uint64
	total, free, available uint64
	err                    error
}

// measureSpace takes the device from the last answer, if that is not nil.
func measureSpace(path string, last *space) space {
	var info syscall.Stat_t
	var fs syscall.Statfs_t
	err := syscall.Statfs(path, &fs)
	if last != nil && last.err == nil && last.total == fs.Blocks*uint64(fs.Frsize) {
		info.Dev = last.device
	} else if err == nil {
		err = syscall.Stat(path, &info)
	}
	unit := uint64(fs.Frsize)
	return space{device: info.Dev, total: fs.Blocks * unit, free: fs.Bfree * unit, available: fs.Bavail * unit, err: err}
}

func (m *spaceMeter) open(s *Sampler) {
	m.measure = measureSpace
	if s.enabled(schema.SourceDiskSpace) {
		m.describe(s)
	}
}

func (m *spaceMeter) startRead(now time.Time) {
	m.lastStarted = now
	for i, w := range m.dirs {
		// One directory answers for all that were found on its file system.
		if last := w.last; !slices.ContainsFunc(m.dirs[:i], func(earlier *watched) bool { return earlier.last.isWith(last) }) {
			w.asyncRead.start(func() space { return m.measure(w.path, last) })
		}
	}
}

// isWith is true of two answers from one file system. Directories on one device can differ in size, under project quotas.
func (s *space) isWith(other *space) bool {
	return s != nil && other != nil && s.err == nil && other.err == nil && s.device == other.device && s.total == other.total
}

func (m *spaceMeter) collect(s *Sampler, timeout time.Duration) {
	for _, w := range m.dirs {
		if result, ok := w.asyncRead.collect(timeout); ok {
			w.last, m.fresh = &result, true
		} else if w.asyncRead.pendingFor(s.stuckAfter) {
			w.last = nil
		}
	}
}

func (m *spaceMeter) event(s *Sampler, occasion Occasion) *schema.Disk {
	if len(m.dirs) == 0 || occasion == Mark {
		return nil
	}
	m.collect(s, 0)
	timeout := s.tickTimeout
	if occasion == End {
		timeout = s.exactTimeout
	}
	if occasion != Tick || s.now.Sub(m.lastStarted) >= spaceEvery {
		m.startRead(s.now)
		m.collect(s, timeout)
	}
	m.describe(s)
	if !m.fresh && occasion == Tick {
		return nil
	}
	m.fresh = false
	if found := m.filesystems(); found != nil {
		return &schema.Disk{Event: schema.EventDisk, T: UnixSeconds(s.now), Filesystems: found}
	}
	return nil
}

// filesystems lists each once.
func (m *spaceMeter) filesystems() (found []schema.Filesystem) {
	var spaces []*space
	for _, w := range m.dirs {
		s := w.last
		if s == nil || s.err != nil || s.total == 0 {
			continue
		}
		if i := slices.IndexFunc(spaces, s.isWith); i >= 0 {
			found[i].Uses = append(found[i].Uses, w.uses...)
			continue
		}
		used := float64(s.total - min(s.free, s.total))
		spaces, found = append(spaces, s), append(found, schema.Filesystem{
			Path: strings.ToValidUTF8(w.path, "\uFFFD"), Uses: slices.Clone(w.uses), TotalBytes: s.total, AvailableBytes: s.available,
			UsedPct: metric.Round(100*used/max(used+float64(s.available), 1), 2),
		})
	}
	return found
}

// describe records the source's state. The source has failed only if no directory answers.
func (m *spaceMeter) describe(s *Sampler) {
	var problems []string
	for _, w := range m.dirs {
		switch {
		case w.asyncRead.pendingFor(s.stuckAfter), w.last == nil && w.asyncRead.pendingFor(s.exactTimeout):
			problems = append(problems, w.path+" does not answer; check its mount")
		case w.last != nil && w.last.err != nil:
			problems = append(problems, fmt.Sprintf("%s: %v", w.path, w.last.err))
		}
	}
	source := schema.Source{
		Name: schema.SourceDiskSpace, Status: schema.StatusOK, Scope: schema.ScopeNode, Reason: strings.Join(problems, "; "),
	}
	if len(problems) > 0 && len(problems) == len(m.dirs) {
		source.Status = schema.StatusFailed
	}
	s.sources.set(source)
}
