//go:build unix

package main

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/view/text"
)

func suspending() []os.Signal { return []os.Signal{unix.SIGTSTP} }

// suspend does what Ctrl-Z would have, with the terminal given back, and returns after fg.
func suspend(live *text.Live) {
	session, _ := unix.Getsid(0)
	if group, _ := unix.Getpgid(0); group == session {
		return // as under ssh -t, there is no shell to say fg to
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	_ = live.Aside(func() { // the next page meets any error too
		if unix.Kill(os.Getpid(), unix.SIGSTOP) == nil {
			<-continued
		}
	})
}
