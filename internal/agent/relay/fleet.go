package relay

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// ComplaintPrefix begins each line that a launched logger prints about itself.
const ComplaintPrefix = "jobmon on "

// fleet is the scheduler's launcher processes, which last as long as the loggers.
type fleet struct {
	inputs   []*os.File // of each launcher, if they forward it
	gone     chan struct{}
	troubles troubles

	launchers   []*exec.Cmd
	execFailure string
	mu          sync.Mutex
	said        string // the first complaint
	status      string // of the first launcher to end
	failures    int    // nodes that will not start
}

// launchFleet starts a logger for p on each of job's nodes.
func launchFleet(p config.Plan, job *scheduler.Job, env scheduler.Env) (*fleet, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	node := func(name string) []string {
		p.Job.NodeName = name
		text, _ := json.Marshal(p) // it holds nothing that can fail
		return []string{self, "node", "--plan", string(text)}
	}
	f := &fleet{gone: make(chan struct{}), execFailure: p.Traits().ExecFailure}
	allGPUs := !p.Disables(schema.SourceScheduler) && !p.Disables(schema.SourceGPU)
	if f.launchers, err = p.Scheduler().Launch(scheduler.Launch{Job: job, Env: env, Argv: node, AllGPUs: allGPUs}); err != nil {
		return nil, err
	}
	if p.Traits().ForwardsInput {
		for _, cmd := range f.launchers {
			tasksInput, input, err := os.Pipe()
			if err != nil {
				return nil, err
			}
			cmd.Stdin, f.inputs = tasksInput, append(f.inputs, input)
		}
	}
	return f, f.start()
}

func (f *fleet) start() error {
	hears, says, err := os.Pipe()
	if err != nil {
		return err
	}
	defer says.Close()
	heard := make(chan struct{})
	go func() { defer close(heard); f.listen(hears) }()
	var running sync.WaitGroup
	for _, cmd := range f.launchers {
		cmd.Stdout, cmd.Stderr = says, says
		if err := cmd.Start(); err != nil {
			f.kill()
			return err
		}
		running.Go(func() { f.ended(cmd, cmd.Wait()) })
	}
	go func() {
		running.Wait()
		select { // for their last words
		case <-heard:
		case <-time.After(100 * time.Millisecond):
		}
		close(f.gone)
	}()
	return nil
}

func (f *fleet) listen(output *os.File) {
	defer output.Close()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		f.mu.Lock()
		if strings.Contains(line, ComplaintPrefix) && strings.Contains(line, ": not measuring: ") ||
			f.execFailure != "" && strings.Contains(line, f.execFailure) {
			f.failures++
		} else {
			f.troubles.note(line)
		}
		if !strings.Contains(strings.ToLower(line), "warning") {
			f.said = cmp.Or(f.said, line)
		}
		f.mu.Unlock()
	}
}

func (f *fleet) ended(cmd *exec.Cmd, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failures++
	f.status = cmp.Or(f.status, fmt.Sprintf("%s ended with %v", filepath.Base(cmd.Path), cmp.Or[any](err, "no error")))
}

// failed returns how many nodes are known not to have a logger.
func (f *fleet) failed() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failures
}

// complaint returns the best account of what went wrong.
func (f *fleet) complaint() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return fmt.Sprintf("%.300s", cmp.Or(f.said, f.status, fmt.Sprintf("no sign of life in %v", timeout.Launch)))
}

// kill uses TERM, on which srun takes its step along.
func (f *fleet) kill() {
	for _, cmd := range f.launchers {
		if cmd.Process != nil {
			_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		}
	}
}

func umask() int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return mask
}
