package relay

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/finalize"
	"github.com/jobmon/jobmon/manifest"
)

// broadcast sends requests to every node, one to a line, by two routes. srun
// copies its input to all its tasks at once, at no cost to the file system.
// PBS's tasks have no input, so they poll a file.
type broadcast struct {
	path   string
	inputs []*os.File // of the launchers
	// appended closes once the last request is in the file.
	appended chan struct{}
}

func newBroadcast(job finalize.Job) (*broadcast, error) {
	// A new name each time, so that no node has cached that it is absent.
	name := ".jobmon-" + manifest.Safe(job.JobID) + "-" + rand.Text()[:8] + ".orders"
	b := &broadcast{path: filepath.Join(job.Dir, name)}
	return b, os.WriteFile(b.path, nil, 0o600) // a request can hold a URL's password
}

// send does not wait for the file system, and ignores errors: a node that
// misses the end is reported as unfinished.
func (b *broadcast) send(request control.Request) {
	line, _ := json.Marshal(request) // it holds nothing that can fail
	line = append(line, '\n')
	for _, input := range b.inputs {
		_ = input.SetWriteDeadline(time.Now().Add(time.Second))
		_, _ = input.Write(line)
	}
	earlier, done := b.appended, make(chan struct{})
	b.appended = done
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		if file, err := os.OpenFile(b.path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_, _ = file.Write(line)
			_ = file.Close()
		}
	}()
}

func (b *broadcast) removeFile() { _ = os.Remove(b.path) } // the first node may have done it
