package work

import (
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/schema"
)

// A Task is work on one job, which goes as fast as its logs are read.
type Task struct {
	counter *Counter

	mu            sync.Mutex
	size, counted int64
	read, of      int64 // bytes
}

// Task returns a piece of work of a size that the counter expects already.
func (c *Counter) Task(size int64) *Task { return &Task{counter: c, size: size} }

// Finish counts what is left of the task as done.
func (t *Task) Finish() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reach(t.size)
}

func (t *Task) reach(done int64) {
	if done = min(done, t.size); done > t.counted {
		t.counter.Done(done - t.counted)
		t.counted = done
	}
}

// Job returns job, with the task advancing as its logs are read.
func (t *Task) Job(job locate.Job) locate.Job { return job.Through(t.Reading(job.FS(), job.Manifest)) }

// Reading returns fsys, with the task advancing as m's logs are read from it.
func (t *Task) Reading(fsys fs.FS, m schema.Manifest) fs.FS {
	if t.counter == nil {
		return fsys
	}
	var bytes int64
	for _, entry := range slices.Concat(m.Files, m.EarlierFiles) {
		for _, suffix := range []string{"", ".zst", ".gz"} {
			if info, err := fs.Stat(fsys, entry.Log+suffix); err == nil {
				bytes += info.Size()
				break
			}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.of += bytes
	return watched{fsys, t}
}

type watched struct {
	fs.FS
	task *Task
}

func (w watched) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

func (w watched) Open(name string) (fs.File, error) {
	file, err := w.FS.Open(name)
	if err != nil {
		return nil, err
	}
	counted := countedFile{file, w.task}
	switch f := file.(type) {
	case randomAccess:
		return struct {
			countedFile
			randomAccess
		}{counted, f}, nil
	case io.Seeker:
		return struct {
			countedFile
			io.Seeker
		}{counted, f}, nil
	}
	return counted, nil
}

type randomAccess interface {
	io.Seeker
	io.ReaderAt
}

type countedFile struct {
	fs.File
	task *Task
}

func (f countedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	t := f.task
	t.mu.Lock()
	defer t.mu.Unlock()
	t.read += int64(n)
	t.reach(t.read * t.size / max(t.of, 1))
	return n, err
}
