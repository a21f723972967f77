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

// oomTally counts OOM kills below a v1 job cgroup. v1 counts a kill only in the
// victim's own cgroup, which Slurm removes moments later with the step. So the
// tally asks the kernel for word of each OOM, and counts at once.
type oomTally struct {
	top string
	dir *kernelfile.File // top, or nil

	mu      sync.Mutex
	buffer  kernelfile.Buffer
	kills   map[string]uint64 // by directory; it outlives the directory
	atLeast uint64
	alarms  map[string]*os.File
	links   uint64 // of top when alarms were last set; 0 if its steps may have changed since
}

func newOOMTally(top string) *oomTally {
	t := &oomTally{top: top, kills: map[string]uint64{}, alarms: map[string]*os.File{}}
	t.dir, _ = kernelfile.OpenPrompt(top) // it is then listed at each reading
	t.count()
	return t
}

// count reads every cgroup below the job's.
func (t *oomTally) count() {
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

// total returns the kills so far, and sets alarms on steps that have begun.
func (t *oomTally) total() uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if links := t.dir.Links(); links < leafLinks || links != t.links {
		t.links = links
		for _, name := range subdirs(t.top) {
			if strings.HasPrefix(name, "step_") {
				t.setAlarm(t.top)
				t.setAlarm(filepath.Join(t.top, name))
			}
		}
	}
	return max(t.counted(), t.atLeast)
}

func (t *oomTally) counted() (sum uint64) {
	for _, n := range t.kills {
		sum += n
	}
	return sum
}

func (t *oomTally) setAlarm(dir string) {
	if _, tried := t.alarms[dir]; tried {
		return
	}
	alarm, err := subscribeToOOM(dir)
	t.alarms[dir] = alarm
	if err == nil { // without an alarm, kills are still counted at each process scan
		go t.answer(alarm, dir, t.counted())
	}
}

// answer counts after each alarm. The kernel rings before it kills, and also
// when the cgroup is removed.
func (t *oomTally) answer(alarm *os.File, dir string, before uint64) {
	defer alarm.Close()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.links = 0 // another step may have taken this one's place in the count
	}()
	var rings [8]byte
	for {
		if _, err := alarm.Read(rings[:]); err != nil || !holdsAny(dir, "memory.oom_control") {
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

func (t *oomTally) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dir.Close()
	for _, alarm := range t.alarms {
		_ = alarm.Close() // it may be nil, or closed already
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
	alarm := os.NewFile(uintptr(fd), "eventfd")
	if _, err := fmt.Fprintf(requests, "%d %d", fd, control.Descriptor()); err != nil {
		_ = alarm.Close()
		return nil, err
	}
	return alarm, nil
}
