package relay

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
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

// launchers are the scheduler's processes, such as srun, that run the loggers and last as long as they do.
type launchers struct {
	commands    []*exec.Cmd
	execFailure string
	inputs      []*os.File    // of each launcher, if they forward it
	exited      chan struct{} // closed once all have exited
	warnings    warnings

	mu         sync.Mutex
	reported   map[*exec.Cmd]int // the failures of nodes that each has printed
	gone       []*exec.Cmd
	firstError string // that a launcher or a logger printed
	firstExit  string
}

// startLaunchers starts a logger for p on each of job's nodes.
func startLaunchers(p config.Plan, job *scheduler.Job, env scheduler.Env) (*launchers, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	argv := func(name string) []string {
		p.Job.NodeName = name
		text, _ := json.Marshal(p) // it holds nothing that can fail
		return []string{self, "node", "--plan", string(text)}
	}
	l := &launchers{execFailure: p.Traits().ExecFailure}
	allGPUs := !p.Disables(schema.SourceScheduler) && !p.Disables(schema.SourceGPU)
	if l.commands, err = p.Scheduler().Launch(scheduler.Launch{Job: job, Env: env, Argv: argv, AllGPUs: allGPUs}); err != nil {
		return nil, err
	}
	if p.Traits().ForwardsInput {
		for _, cmd := range l.commands {
			tasksInput, input, err := os.Pipe()
			if err != nil {
				return nil, err
			}
			cmd.Stdin, l.inputs = tasksInput, append(l.inputs, input)
		}
	}
	return l, l.start()
}

func (l *launchers) start() error {
	l.exited, l.reported = make(chan struct{}), map[*exec.Cmd]int{}
	var running sync.WaitGroup
	for _, cmd := range l.commands {
		output, writeEnd, err := os.Pipe()
		if err == nil {
			cmd.Stdout, cmd.Stderr = writeEnd, writeEnd
			err = cmd.Start()
			_ = writeEnd.Close() // the launcher has its own copy
		}
		if err != nil {
			l.kill()
			return err
		}
		running.Go(func() { l.watch(cmd, output) })
	}
	go func() { running.Wait(); close(l.exited) }()
	return nil
}

// watch reads a launcher's output until it exits.
func (l *launchers) watch(cmd *exec.Cmd, output io.ReadCloser) {
	var reading sync.WaitGroup
	reading.Go(func() {
		defer output.Close()
		for lines := bufio.NewScanner(output); lines.Scan(); {
			l.noteLine(cmd, strings.TrimSpace(lines.Text()))
		}
	})
	err := cmd.Wait()
	timeout.Run(100*time.Millisecond, reading.Wait) // a task that outlives it may keep the pipe open
	l.mu.Lock()
	defer l.mu.Unlock()
	l.gone = append(l.gone, cmd)
	l.firstExit = cmp.Or(l.firstExit, fmt.Sprintf("%s ended with %v", filepath.Base(cmd.Path), cmp.Or[any](err, "no error")))
}

func (l *launchers) noteLine(cmd *exec.Cmd, line string) {
	notice, ours := decodeNotice(line)
	if ours && !notice.Failed {
		l.warnings.add(notice)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case ours:
		l.reported[cmd]++
		line = notice.String()
	case l.execFailure != "" && strings.Contains(line, l.execFailure):
		l.reported[cmd]++
	case strings.Contains(strings.ToLower(line), "warning"):
		return
	}
	l.firstError = cmp.Or(l.firstError, line)
}

// failedNodes returns how many nodes are known to have no logger.
func (l *launchers) failedNodes() (nodes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, count := range l.reported {
		nodes += count
	}
	for _, cmd := range l.gone {
		if l.reported[cmd] == 0 { // else its node has been counted
			nodes++
		}
	}
	return nodes
}

// whyFailed returns the most likely reason that a node has no logger.
func (l *launchers) whyFailed() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return fmt.Errorf("%.300s", cmp.Or(l.firstError, l.firstExit, fmt.Sprintf("no log appeared in %v", timeout.Launch)))
}

// kill sends TERM, on which srun ends its step too.
func (l *launchers) kill() {
	for _, cmd := range l.commands {
		if cmd.Process != nil {
			_ = cmd.Process.Signal(syscall.SIGTERM) // it may have exited
		}
	}
}
