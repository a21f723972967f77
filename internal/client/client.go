// Package client owns what jobmon's commands do: finding or starting a logger,
// telling it things, and telling the user. It never touches the output
// directory, and waits for nothing without a limit.
package client

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/jobmon/jobmon/internal/conclude"
	"github.com/jobmon/jobmon/internal/control"
	"github.com/jobmon/jobmon/internal/daemon"
	"github.com/jobmon/jobmon/internal/human"
	"github.com/jobmon/jobmon/internal/logger"
	"github.com/jobmon/jobmon/internal/plan"
	"github.com/jobmon/jobmon/internal/relay"
	"github.com/jobmon/jobmon/internal/scheduler"
)

// startsWithin bounds the wait for a logger on this node.
const startsWithin = scheduler.AskTimeout + 4*time.Second

// Client is one invocation of jobmon.
type Client struct {
	Settings plan.Settings
	Env      scheduler.Env
	Stderr   io.Writer
	Quiet    bool
	Strict   bool

	mu       sync.Mutex
	troubled bool
}

// Warn tells the user of jobmon's own trouble.
func (c *Client) Warn(format string, args ...any) {
	c.mu.Lock()
	c.troubled = true
	c.mu.Unlock()
	c.say(fmt.Sprintf(format, args...))
}

// Guard runs work, and turns a bug in it into a warning like any other trouble.
func (c *Client) Guard(work func()) {
	defer func() {
		if bug := recover(); bug != nil {
			c.Warn("internal error, please report it: %v", bug)
		}
	}()
	work()
}

// Status is the exit status of a command that did its best: a failure only under --strict.
func (c *Client) Status() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Strict && c.troubled {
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

// tellResult prints the last reply of a logger. Of many ranks, only the one that is given the result speaks.
func (c *Client) tellResult(p *plan.Plan, reply control.Reply) {
	c.warnAll(reply.Problems)
	if reply.Result == nil && reply.Manifest != "" && p.Job.Task == nil {
		reply.Result = []string{conclude.SeeMore(reply.Manifest)}
	}
	if !c.Quiet {
		for _, line := range reply.Result {
			c.say(line)
		}
	}
}

// link is a connection to a logger or a relay that has taken a request.
type link struct {
	*control.Conn
	address control.Address
	spawned bool
}

// connect gives request to this job's relay or logger, and starts one if there is none.
func (c *Client) connect(p *plan.Plan, request control.Request) (*link, error) {
	request.Attempt, request.Wishes = p.Job.Lineage.Attempt, p.Wishes(c.Env)
	for began, spawns := time.Now(), 0; time.Since(began) < logger.GoneWithin && spawns < 2; time.Sleep(5 * time.Millisecond) {
		l, err := c.reach(p)
		if errors.Is(err, control.ErrTaken) {
			continue // another rank was quicker
		}
		if err != nil {
			return nil, err
		}
		patience := startsWithin
		if l.address.IsRelay() {
			patience = relay.StartsWithin
		}
		reply, err := l.Call(request, patience)
		if err == nil && !reply.Ended {
			c.warnAll(reply.Problems)
			return l, nil
		}
		if l.Close(); errors.Is(err, control.ErrSlow) {
			return nil, fmt.Errorf("the logger gave %w; does %s respond?", err, p.Dir)
		}
		if l.spawned {
			spawns++
		}
	}
	return nil, errors.New("the logger ended as soon as it began")
}

// reach prefers a logger that is here already, a site's included, to starting more.
func (c *Client) reach(p *plan.Plan) (*link, error) {
	own := *p
	addresses := []control.Address{daemon.Address(p, control.Logger)}
	if p.NeedsRelay() {
		own.Role = plan.Relay
		addresses = []control.Address{daemon.Address(p, control.Relay), addresses[0]}
	}
	for _, address := range addresses {
		conn, err := control.Dial(address, os.Getuid())
		if err == nil || errors.Is(err, control.ErrStranger) {
			return &link{Conn: conn, address: address}, err
		}
	}
	listener, err := control.Listen(addresses[0])
	if err != nil {
		return nil, err
	}
	pid, err := daemon.Spawn(&own, listener, c.Env)
	if err != nil {
		return nil, fmt.Errorf("cannot start a logger: %w", err)
	}
	conn, err := control.Dial(addresses[0], os.Getuid())
	if err != nil {
		return nil, fmt.Errorf("the logger (process %d) ended as soon as it began", pid)
	}
	return &link{Conn: conn, address: addresses[0], spawned: true}, nil
}

// endsWithin is how long to wait for the listener at address to end.
func endsWithin(p *plan.Plan, address control.Address) time.Duration {
	if address.IsRelay() {
		return relay.EndsWithin + 500*time.Millisecond
	}
	return logger.EndsWithin(p) + time.Second
}
