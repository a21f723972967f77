package client

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	// A shorter job can have advice only if it failed, and so is not held up to ask for any.
	adviceAfter = 10 * time.Second
	// jobsum runs in the job's cgroup, and must not be what fills it.
	adviceMemoryBytes = 128 << 20
)

// sayAdvice prints the first piece of advice on a job that has a result.
func (c *Client) sayAdvice(p *config.Plan, reply control.Reply, failed bool) {
	brief := reply.Age < adviceAfter
	if reply.Manifest == "" || brief && !failed {
		return
	}
	switch advice, known := c.askJobsum(p, reply.Manifest); {
	case len(advice) > 0: // the script may go on to work that needs more
		c.say(fmt.Sprintf("advice so far (1 of %d): %s", len(advice), advice[0].Message))
	case !known && !brief:
		c.say("jobsum may have advice on this job")
	}
}

// askJobsum runs jobsum. Linking its rules, its rates and its reading of whole logs would cost memory on every node.
func (c *Client) askJobsum(p *config.Plan, manifestPath string) (advice []schema.Advice, known bool) {
	limit := min(timeout.Advice, time.Until(c.finishBy)-timeout.LastMessage)
	memory := opt.Value(p.Job.Booking.MemBytes) / uint64(max(len(p.Job.Nodes), 1))
	if limit <= 0 || memory > 0 && memory < adviceMemoryBytes {
		return nil, false
	}
	self, _ := os.Executable() // if it is unknown, only PATH is searched
	text, err := c.Env.OutputFrom([]string{filepath.Dir(self)}, limit, "jobsum", "show", "--json", "--", manifestPath)
	var job struct {
		Advice []schema.Advice `json:"advice"`
	}
	known = err == nil && json.Unmarshal([]byte(text), &job) == nil
	return job.Advice, known
}
