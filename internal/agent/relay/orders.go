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

// orders carries requests to every node, a line each, by two routes. srun
// copies its input to all its tasks at once and at no cost to the file system.
// PBS's tasks have no input, so they watch a file.
type orders struct {
	path string
	live []*os.File // the launchers' inputs
	// appended closes once the last order is in the file.
	appended chan struct{}
}

func createOrders(job finalize.Job) (*orders, error) {
	// A new name each time, so that no node has cached that it is absent.
	name := ".jobmon-" + manifest.Safe(job.JobID) + "-" + rand.Text()[:8] + ".orders"
	o := &orders{path: filepath.Join(job.Dir, name)}
	return o, os.WriteFile(o.path, nil, 0o600) // an order can hold a URL's password
}

// send does not wait for the file system, and reports nothing: a node that
// misses the end is reported by its absence.
func (o *orders) send(request control.Request) {
	line, _ := json.Marshal(request) // it holds nothing that can fail
	line = append(line, '\n')
	for _, input := range o.live {
		_ = input.SetWriteDeadline(time.Now().Add(time.Second))
		_, _ = input.Write(line)
	}
	earlier, done := o.appended, make(chan struct{})
	o.appended = done
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		if file, err := os.OpenFile(o.path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_, _ = file.Write(line)
			_ = file.Close()
		}
	}()
}

func (o *orders) remove() { _ = os.Remove(o.path) } // the first node may have done it
