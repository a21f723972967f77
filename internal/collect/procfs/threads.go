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
func (fs FS) ThreadWaits(pid, most int) (waits []ThreadWait) {
	tasks := fs.pidPath(pid, "task")
	dir, err := os.Open(tasks)
	if err != nil {
		return nil
	}
	defer dir.Close()
	ids, _ := dir.Readdirnames(max(most, 1)) // on an error, these are the ones that could be listed
	var buffer kernelfile.Buffer
	for _, id := range ids {
		text, _ := buffer.ReadPath(filepath.Join(tasks, id, "stat"))
		state, _ := kernelfile.Field(text[bytes.LastIndexByte(text, ')')+1:])
		if len(state) != 1 || state[0] == 'Z' || state[0] == 'X' {
			continue
		}
		w := ThreadWait{State: string(state)}
		if text, _ = buffer.ReadPath(filepath.Join(tasks, id, "wchan")); w.State != "R" && string(text) != "0" {
			name, _, _ := bytes.Cut(text, []byte(".")) // the compiler adds suffixes such as ".isra.0"
			w.Channel = string(bytes.TrimSpace(name))
		}
		waits = append(waits, w)
	}
	return waits
}

// Executable returns the base name of the file that a process runs, or "".
func (fs FS) Executable(pid int) string {
	path, _ := os.Readlink(fs.pidPath(pid, "exe"))
	_, name := filepath.Split(path)
	return name
}
