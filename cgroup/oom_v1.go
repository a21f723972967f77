package cgroup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// oomCounter counts OOM kills below a v1 job cgroup. v1 counts a kill only in the victim's own cgroup,
// which Slurm removes moments later with the step. So the counter subscribes to the kernel's OOM
// events, and reads the counts as soon as one arrives.
type oomCounter struct {
	top string
	dir *kernelfile.File // top, or nil

	mu         sync.Mutex
	buffer     kernelfile.Buffer
	kills      map[string]uint64 // by directory; an entry stays after its directory is removed
	atLeast    uint64
	eventFiles map[string]*os.File
	links      uint64 // top's link count when it was last listed; 0 forces a new listing
}

func newOOMCounter(top string) *oomCounter {
	t := &oomCounter{top: top, kills: map[string]uint64{}, eventFiles: map[string]*os.File{}}
	t.dir, _ = kernelfile.OpenNonBlocking(top) // if this fails, top is listed at each reading
	t.count()
	return t
}

// count reads every cgroup below the job's.
func (t *oomCounter) count() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.links = 0
	walk(t.top, func(dir string) {
		if dir == t.top {
			return
		}
		text, _ := t.buffer.ReadPath(filepath.Join(dir, "memory.oom_control"))
		if n := keyed(text, "oom_kill").N; n > 0 {
			t.kills[dir] = n
		}
	})
}

// total returns the kills so far, and subscribes to the events of new steps.
func (t *oomCounter) total() uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if links := t.dir.Links(); links < leafLinks || links != t.links {
		t.links = links
		for _, name := range subdirs(t.top) {
			if strings.HasPrefix(name, "step_") {
				t.subscribe(t.top)
				t.subscribe(filepath.Join(t.top, name))
			}
		}
	}
	return max(t.counted(), t.atLeast)
}

func (t *oomCounter) counted() (sum uint64) {
	for _, n := range t.kills {
		sum += n
	}
	return sum
}

func (t *oomCounter) subscribe(dir string) {
	if _, tried := t.eventFiles[dir]; tried {
		return
	}
	eventFile, err := subscribeToOOM(dir)
	t.eventFiles[dir] = eventFile
	if err == nil { // without events, kills are still counted at each process scan
		go t.countOnEvents(eventFile, dir, t.counted())
	}
}

// countOnEvents counts the kills after each event. The kernel sends an event before it kills, and also
// when the cgroup is removed.
func (t *oomCounter) countOnEvents(eventFile *os.File, dir string, before uint64) {
	defer eventFile.Close()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.links = 0 // a new step may have replaced this one, leaving the link count unchanged
	}()
	var event [8]byte
	for {
		if _, err := eventFile.Read(event[:]); err != nil || !hasAnyFile(dir, "memory.oom_control") {
			return
		}
		t.mu.Lock()
		t.atLeast = max(t.atLeast, before+1)
		t.mu.Unlock()
		for pause := time.Millisecond; pause < time.Second; pause *= 4 {
			time.Sleep(pause)
			t.count()
		}
	}
}

func (t *oomCounter) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dir.Close()
	for _, eventFile := range t.eventFiles {
		_ = eventFile.Close() // it may be nil, or closed already
	}
}

// subscribeToOOM needs no privilege: anyone who can read a file may ask for its events.
func subscribeToOOM(dir string) (*os.File, error) {
	control, err := kernelfile.Open(filepath.Join(dir, "memory.oom_control"))
	if err != nil {
		return nil, err
	}
	defer control.Close()
	requests, err := os.OpenFile(filepath.Join(dir, "cgroup.event_control"), os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer requests.Close()
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, err
	}
	eventFile := os.NewFile(uintptr(fd), "eventfd")
	if _, err := fmt.Fprintf(requests, "%d %d", fd, control.Descriptor()); err != nil {
		_ = eventFile.Close()
		return nil, err
	}
	return eventFile, nil
}
