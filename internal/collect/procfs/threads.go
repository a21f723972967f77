package procfs

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// ThreadWait is where one thread waits.
type ThreadWait struct {
	// State is one letter, as in ps.
	State string
	// Channel is the kernel function in which it sleeps. It is empty if it runs, or the kernel does not tell.
	Channel string
}

// ThreadWaits reads up to most of a process's threads. One that ends meanwhile is left out.
func (fs FS) ThreadWaits(m Member, most int, buffer *kernelfile.Buffer) (waits []ThreadWait) {
	for _, dir := range fs.threadDirs(m, most) {
		text, _ := buffer.ReadPath(dir + "stat")
		state, _ := kernelfile.Field(text[bytes.LastIndexByte(text, ')')+1:])
		if len(state) != 1 || state[0] == 'Z' || state[0] == 'X' {
			continue
		}
		w := ThreadWait{State: string(state)}
		if text, _ = buffer.ReadPath(dir + "wchan"); w.State != "R" && string(text) != "0" {
			name, _, _ := bytes.Cut(text, []byte(".")) // the compiler adds suffixes such as ".isra.0"
			w.Channel = string(bytes.TrimSpace(name))
		}
		waits = append(waits, w)
	}
	return waits
}

// threadDirs end with a slash.
func (fs FS) threadDirs(m Member, most int) []string {
	own := fs.pidPath(m.PID, "")
	if m.Threads == 1 { // which saves listing its tasks
		return []string{own}
	}
	tasks, err := os.Open(own + "task")
	if err != nil {
		return nil
	}
	defer tasks.Close()
	dirs, _ := tasks.Readdirnames(max(most, 1)) // on an error, these are the ones that could be listed
	for i, id := range dirs {
		dirs[i] = own + "task/" + id + "/"
	}
	return dirs
}

// Executable returns the base name of the file that a process runs, or "".
func (fs FS) Executable(pid int) string {
	path, _ := os.Readlink(fs.pidPath(pid, "exe"))
	_, name := filepath.Split(path)
	return name
}
