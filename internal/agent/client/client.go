// Package client implements jobmon's commands. It finds or starts a logger, sends
// it requests, and prints its replies. It never touches the output directory, and
// every wait has a timeout.
package client

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/daemon"
	"github.com/jobmon/jobmon/internal/agent/finalize"
	"github.com/jobmon/jobmon/internal/agent/logger"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// Client is one invocation of jobmon.
type Client struct {
	Settings config.Settings
	Env      scheduler.Env
	Stderr   io.Writer
	Quiet    bool
	Strict   bool

	mu       sync.Mutex
	warned   bool
	finishBy time.Time // when finish gives up
}

// Warn prints a problem of jobmon's own.
func (c *Client) Warn(format string, args ...any) {
	c.mu.Lock()
	c.warned = true
	c.mu.Unlock()
	c.say(fmt.Sprintf(format, args...))
}

// Guard runs work, and turns a bug in it into a warning.
func (c *Client) Guard(work func()) {
	defer func() {
		if bug := recover(); bug != nil {
			c.Warn("internal error, please report it: %v", bug)
		}
	}()
	work()
}

// finish runs all that keeps a job script waiting once its work is done, and
// leaves that behind if it takes too long.
func (c *Client) finish(work func()) {
	c.finishBy = time.Now().Add(timeout.CommandEnd)
	if !timeout.Run(timeout.CommandEnd, func() { c.Guard(work) }) {
		timeout.Run(timeout.LastMessage, func() {
			c.Warn("gave up waiting for the logger after %v; jobsum can summarise what it wrote", timeout.CommandEnd)
		})
	}
}

// Status is the exit status of a command that did its best: a failure only under --strict.
func (c *Client) Status() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Strict && c.warned {
		return 1
	}
	return 0
}

func (c *Client) say(line string) {
	_, _ = fmt.Fprintln(c.Stderr, "jobmon: "+human.Text(line)) // there is nowhere else to say it
}

func (c *Client) warnAll(problems []string) {
	for _, problem := range problems {
		c.Warn("%s", problem)
	}
}

// printResult prints the last reply of a logger. Of many ranks, only the one that is given the result speaks.
func (c *Client) printResult(p *config.Plan, reply control.Reply, failed bool) {
	c.warnAll(reply.Problems)
	if reply.Result == nil && reply.Manifest != "" && p.Job.Task == nil && !c.Quiet {
		c.say(finalize.SeeMore(reply.Manifest))
	}
	if c.Quiet {
		return
	}
	for i, line := range reply.Result {
		if i == len(reply.Result)-1 { // the last line points to jobsum
			c.sayAdvice(p, reply, failed)
		}
		c.say(line)
	}
}

// link is a connection to a logger or a relay that has taken a request.
type link struct {
	*control.Conn
	spawned  bool
	manifest string // "" unless measuring has begun
}

// connect gives request to this job's relay or logger, and starts one if there is none.
func (c *Client) connect(p *config.Plan, request control.Request) (*link, error) {
	request.Attempt, request.Probe = p.Job.Lineage.Attempt, p.ProbeOptions(c.Env)
	for began, spawns := time.Now(), 0; time.Since(began) < timeout.Connect && spawns < 2; time.Sleep(5 * time.Millisecond) {
		l, err := c.reach(p)
		if errors.Is(err, control.ErrInUse) {
			continue // another rank was quicker
		}
		if err != nil {
			return nil, err
		}
		limit := timeout.LoggerStart
		if p.NeedsRelay() {
			limit = timeout.RelayStart
		}
		reply, err := l.Call(request, limit)
		if errors.Is(err, control.ErrNoAnswer) {
			c.Warn("%s", logger.LateWarning(p.Dir, limit))
			return l, nil
		}
		if err == nil && !reply.Ended {
			c.warnAll(reply.Problems)
			l.manifest = reply.Manifest
			return l, nil
		}
		if l.Close(); l.spawned {
			spawns++
		}
	}
	return nil, errors.New("the logger ended as soon as it began")
}

// reach starts a relay even where a site's logger is here already. That one
// cannot pass marks on, and the job's other nodes may have none.
func (c *Client) reach(p *config.Plan) (*link, error) {
	own, address := *p, daemon.Address(p, control.Logger)
	if p.NeedsRelay() {
		own.Role, address = config.Relay, daemon.Address(p, control.Relay)
	}
	if conn, err := control.Dial(address, os.Getuid()); err == nil || errors.Is(err, control.ErrOtherUser) {
		return &link{Conn: conn}, err
	}
	listener, err := control.Listen(address)
	if err != nil {
		return nil, err
	}
	pid, err := daemon.Spawn(&own, listener, c.Env)
	if err != nil {
		return nil, fmt.Errorf("cannot start a logger: %w", err)
	}
	conn, err := control.Dial(address, os.Getuid())
	if err != nil {
		return nil, fmt.Errorf("the logger (process %d) ended as soon as it began", pid)
	}
	return &link{Conn: conn, spawned: true}, nil
}
