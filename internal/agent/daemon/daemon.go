package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/lifecycle"
	"github.com/jobmon/jobmon/internal/agent/logger"
	"github.com/jobmon/jobmon/internal/agent/relay"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// ErrReported means that the logger had problems, and has printed or logged them.
var ErrReported = errors.New("the logger reported problems")

// RunEncoded runs the plan that another jobmon process passed, as JSON or as
// "-" for JSON on standard input.
func RunEncoded(text string, env scheduler.Env) error {
	source := io.Reader(strings.NewReader(text))
	if text == "-" {
		source = os.Stdin
	}
	var p config.Plan
	if err := json.NewDecoder(source).Decode(&p); err != nil {
		return fmt.Errorf("--plan is for jobmon's own use: %w", err)
	}
	if p.Role == config.Launched && p.Launch != nil {
		describeNode(&p, env)
		return Run(&p, env)
	}
	listener, err := inheritedListener()
	if err != nil {
		return fmt.Errorf("--plan is for jobmon's own use: %w", err)
	}
	return run(&p, env, listener)
}

// describeNode fills in what the relay could not know about this node.
func describeNode(p *config.Plan, env scheduler.Env) {
	syscall.Umask(p.Launch.Umask) // PBS gives its tasks 077
	p.Host = config.Hostname(p.Sysroot)
	if p.Job.NodeName == "" {
		here, _ := p.Scheduler().Detect(scheduler.Process{Env: env, Host: p.Host}) // its node list is not used
		p.Job.NodeName = here.NodeName
	}
}

// Run runs a logger in this process, until it ends.
func Run(p *config.Plan, env scheduler.Env) error {
	// If the address is taken, that logger will be found through its log.
	listener, _ := control.Listen(Address(p, control.Logger))
	return run(p, env, listener)
}

func run(p *config.Plan, env scheduler.Env, listener *os.File) error {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25) // the heap is tiny, and by default would grow to 4 MiB before it was collected
	terms := catchSignals(p.Role)
	report := reporter(p)

	l := &logger.Logger{Plan: *p, Env: env, Owner: os.Getuid()}
	if p.Role == config.Site {
		owner, err := lookUp(*p.Owner, env)
		if err != nil {
			report(fmt.Sprintf("not measuring: %v", err), true)
			return ErrReported
		}
		guard := probe.NewGuard()
		l.Owner, l.Guard, l.DropRoot = owner.uid, guard, func() error { return guard.DropRoot(owner.become) }
	}
	h := lifecycle.New(p, l.Owner)
	if l.Hub = h; listener != nil {
		h.Serve(listener)
	}
	if s, ok := p.Scheduler().(scheduler.InJob); ok {
		s.WatchJobEnd(p.Sysroot, func() {
			h.End(&schema.Exit{ExitReason: schema.Unknown + ": the job was ending, and the scheduler was waiting for the logger"})
		})
	}
	terminate, cleanUp := handlers(h, p)
	go func() {
		for range terms {
			terminate()
		}
	}()
	backend := l.Run
	if p.Role == config.Relay {
		backend = (&relay.Relay{Hub: h, Plan: *p, Env: env}).Run
	}

	reportRest := reportProblems(h, p, report)
	result := supervise(backend, h)
	if result != nil {
		timeout.Run(timeout.Cleanup, cleanUp)
	}
	h.Close(result)
	if reportRest() {
		return ErrReported
	}
	return nil
}

// supervise runs the backend, and stops waiting for one that is stuck in the
// file system, so that the process still exits.
func supervise(backend func() []string, h *lifecycle.Hub) []string {
	done := make(chan []string, 2)
	go func() { done <- backend() }()
	go func() {
		h.AwaitEnding()
		time.AfterFunc(timeout.Exit, func() { done <- nil })
	}()
	return <-done
}

// catchSignals lets only TERM end a logger, and Ctrl-C one that was started by hand.
// Jobs use other signals to ask for checkpoints, and a scheduler sends them to every step.
func catchSignals(role config.Role) <-chan os.Signal {
	// Children inherit ignored signals, so the launchers survive these too.
	signal.Ignore(syscall.SIGUSR1, syscall.SIGUSR2)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE)
	terms := make(chan os.Signal, 1)
	signal.Notify(terms, syscall.SIGTERM)
	if role == config.ByHand {
		signal.Notify(terms, syscall.SIGINT)
	}
	return terms
}

// handlers returns what to do on TERM, and after a merge.
func handlers(h *lifecycle.Hub, p *config.Plan) (terminate, cleanUp func()) {
	cleanUp = func() { _ = os.Remove(h.RelayFile()) } // there is seldom one
	switch p.Role {
	case config.Launched:
		follower := relay.Follow(h, p, os.Stdin)
		return follower.Terminate, follower.RemoveFile
	case config.ByHand, config.Site:
		return func() { h.End(&schema.Exit{ExitReason: schema.Unknown + ": the logger was stopped by a signal"}) }, cleanUp
	}
	return func() { h.Terminate(new(scheduler.Terminated())) }, cleanUp
}
