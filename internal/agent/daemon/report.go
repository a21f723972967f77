package daemon

import (
	"cmp"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/lifecycle"
	"github.com/jobmon/jobmon/internal/agent/relay"
	"github.com/jobmon/jobmon/internal/base/human"
)

// reportProblems prints the problems of a process that no command waits on. It
// does so once the backend has started, and again when the returned function is
// called after the hub has closed. That function reports whether there were any.
func reportProblems(h *lifecycle.Hub, p *config.Plan, report func(problem string, failed bool)) (reportRest func() bool) {
	if p.Role == config.Local || p.Role == config.Relay {
		return func() bool { return false }
	}
	reportAll := func(failed bool) bool {
		problems := h.TakeProblems()
		for i, problem := range problems {
			report(problem, failed && i == len(problems)-1) // Fail's comes last
		}
		return len(problems) > 0
	}
	atStart := make(chan bool, 1)
	go func() {
		failed, ok := h.AwaitStart()
		atStart <- ok && reportAll(failed) // a hub that never started keeps its problems for its clients
	}()
	return func() bool { return cmp.Or(<-atStart, reportAll(false)) }
}

// reporter returns a function that sends a problem to syslog, to the relay or to
// the user. It ignores errors, having nowhere to report them.
func reporter(p *config.Plan) func(problem string, failed bool) {
	return func(problem string, failed bool) {
		switch notice := (relay.Notice{Host: p.Host, Problem: problem, Failed: failed}); {
		case p.Role == config.Site:
			warnSyslog("/dev/log", human.Text("job "+p.Job.ID+": "+problem))
		case p.Role == config.Launched && p.Traits().ForwardsInput:
			// Such a launcher also returns its tasks' output. PBS sends that to the job's own files.
			_, _ = fmt.Fprintln(os.Stderr, notice.Encode())
		default:
			_, _ = fmt.Fprintln(os.Stderr, human.Text(notice.String()))
		}
	}
}

// warnSyslog does without package syslog, which would link package net.
func warnSyslog(socket, text string) {
	for _, kind := range []int{syscall.SOCK_DGRAM, syscall.SOCK_STREAM} {
		if log, err := control.Connect(kind, socket); err == nil {
			const daemonWarning = 3<<3 | 4
			_, _ = fmt.Fprintf(log, "<%d>%s jobmon[%d]: %s\n", daemonWarning, time.Now().Format(time.Stamp), os.Getpid(), text)
			_ = log.Close()
			return
		}
	}
}
