package probe

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// token is a nearly harmless capability: it allows setting a timer that wakes a sleeping machine.
const token = unix.CAP_WAKE_ALARM

// A Guard stops a job's user from tracing the probes of a site's logger. The probes run as that user
// but outside the job, so a user who took one over would escape the job's limits. A program can be
// traced from its exec until it turns tracing off. However, no process may trace one that has a
// capability that the tracer lacks. So one thread keeps the token capability, and passes it to each
// probe.
type Guard struct {
	starts chan func()
	holds  atomic.Bool
}

// NewGuard returns a Guard that has no effect until DropRoot.
func NewGuard() *Guard { return &Guard{starts: make(chan func())} }

// DropRoot calls become, which gives up root in every thread.
func (g *Guard) DropRoot(become func() error) error {
	if os.Geteuid() != 0 {
		return become()
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // capabilities belong to a thread, which ends when this goroutine does
		err := g.keepToken(become)
		if done <- err; err == nil && g.holds.Load() {
			for start := range g.starts {
				start()
			}
		}
	}()
	return <-done
}

func (g *Guard) keepToken(become func() error) error {
	header, had := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	const word, bit = token / 32, 1 << (token % 32)
	// Root in a container may lack the capability. The probe is then protected only from when it turns tracing off.
	if unix.Capget(&header, &had[0]) != nil || had[word].Permitted&bit == 0 || unix.Prctl(unix.PR_SET_KEEPCAPS, 1, 0, 0, 0) != nil {
		return become()
	}
	if err := become(); err != nil || os.Geteuid() == 0 {
		return err
	}
	var kept [2]unix.CapUserData
	kept[word].Permitted = bit
	if err := errors.Join(unix.Capset(&header, &kept[0]), unix.Prctl(unix.PR_SET_KEEPCAPS, 0, 0, 0, 0)); err != nil {
		return fmt.Errorf("cannot give up root's capabilities: %w", err)
	}
	g.holds.Store(true)
	return nil
}

func (g *Guard) start(cmd *exec.Cmd) error {
	if g == nil || !g.holds.Load() {
		return cmd.Start()
	}
	cmd.SysProcAttr.AmbientCaps = []uintptr{token}
	started := make(chan error)
	g.starts <- func() { started <- cmd.Start() }
	return <-started
}
