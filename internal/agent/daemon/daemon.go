package daemon

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/syslog"
	"net"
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
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// ErrReported means that the process had problems, and has said which.
var ErrReported = errors.New("the logger had trouble")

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
		locate(&p, env)
		return Run(&p, env)
	}
	listener, err := inheritedListener()
	if err != nil {
		return fmt.Errorf("--plan is for jobmon's own use: %w", err)
	}
	return run(&p, env, listener)
}

// locate fills in what the relay could not know of the node that this is.
func locate(p *config.Plan, env scheduler.Env) {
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

func run(p *config.Plan, env scheduler.Env, listener *net.UnixListener) error {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25) // the heap is tiny, and by default would grow to 4 MiB before it was collected
	terms := catchSignals(p.Role)
	tell := teller(p)

	l := &logger.Logger{Plan: *p, Env: env, Owner: os.Getuid()}
	if p.Role == config.Site {
		owner, err := lookUp(*p.Owner, env)
		if err != nil {
			tell(fmt.Sprintf("not measuring: %v", err))
			return ErrReported
		}
		guard := probe.NewGuard()
		l.Owner, l.Guard, l.DropRoot = owner.uid, guard, func() error { return guard.DropRoot(owner.become) }
	}
	h := lifecycle.New(p, l.Owner)
	if l.Hub = h; listener != nil {
		h.Serve(listener)
	}
	terminate, tidy := endings(h, p)
	go func() {
		for range terms {
			terminate()
		}
	}()
	backend := l.Run
	if p.Role == config.Relay {
		backend = (&relay.Relay{Hub: h, Plan: *p, Env: env}).Run
	}

	troubled := watchProblems(h, p, tell)
	result := supervise(backend, h)
	if result != nil {
		timeout.Run(time.Second, tidy)
	}
	h.Close(result)
	if troubled() {
		return ErrReported
	}
	return nil
}

// supervise leaves behind a backend that is stuck in the file system, so that
// the process ends all the same.
func supervise(backend func() []string, h *lifecycle.Hub) []string {
	done := make(chan []string, 1)
	go func() { done <- backend() }()
	select {
	case result := <-done:
		return result
	case <-h.Ending():
	}
	select {
	case result := <-done:
		return result
	case <-time.After(timeout.Exit):
		return nil
	}
}

// catchSignals leaves only TERM, and by hand Ctrl-C, any say. Jobs use the
// others to ask for checkpoints, and a scheduler sends them to every step.
func catchSignals(role config.Role) <-chan os.Signal {
	// What is ignored is passed down, so that the launchers survive these too.
	signal.Ignore(syscall.SIGUSR1, syscall.SIGUSR2)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE)
	terms := make(chan os.Signal, 1)
	signal.Notify(terms, syscall.SIGTERM)
	if role == config.ByHand {
		signal.Notify(terms, syscall.SIGINT)
	}
	return terms
}

// endings returns what to do on TERM, and after a merge.
func endings(h *lifecycle.Hub, p *config.Plan) (terminate, tidy func()) {
	tidy = func() { _ = os.Remove(h.RelayFile()) } // there is seldom one
	switch p.Role {
	case config.Launched:
		follower := relay.Obey(h, p, os.Stdin)
		return follower.Terminate, follower.Tidy
	case config.ByHand, config.Site:
		return func() { h.End(&schema.Exit{ExitReason: schema.Unknown + ": the logger was stopped by a signal"}) }, tidy
	}
	return func() { h.Terminate(new(scheduler.Terminated())) }, tidy
}

// watchProblems tells the problems of a process that no command is waiting on:
// once it has started, and again when troubled is called at its end.
func watchProblems(h *lifecycle.Hub, p *config.Plan, tell func(string)) (troubled func() bool) {
	if p.Role == config.Local || p.Role == config.Relay {
		return func() bool { return false }
	}
	tellAll := func() (told bool) {
		for _, problem := range h.Problems() {
			tell(problem)
			told = true
		}
		return told
	}
	atStart, ended := make(chan bool), make(chan struct{})
	go func() {
		select {
		case <-h.Started():
		case <-ended:
		}
		atStart <- tellAll()
	}()
	return func() bool {
		close(ended)
		return cmp.Or(<-atStart, tellAll())
	}
}

func teller(p *config.Plan) func(string) {
	if p.Role != config.Site {
		return func(problem string) {
			// Under PBS this may be a broken pipe, and there is nowhere else.
			_, _ = fmt.Fprintln(os.Stderr, human.Text(relay.ComplaintPrefix+p.Host+": "+problem))
		}
	}
	return func(problem string) {
		if log, err := syslog.New(syslog.LOG_WARNING|syslog.LOG_DAEMON, "jobmon"); err == nil {
			_ = log.Warning(human.Text("job " + p.Job.ID + ": " + problem)) // there is nowhere else
			_ = log.Close()
		}
	}
}
