package logger

import (
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// alarm is a timer that wakes one thread, once. A time.Timer also wakes the
// runtime's monitor, which then polls for as long as the tick lasts.
type alarm struct {
	C chan struct{}

	fd       uintptr
	file     *os.File    // a timerfd, or
	fallback *time.Timer // if the kernel refuses one

	mu  sync.Mutex
	due time.Time // zero once it has rung
}

func newAlarm(after time.Duration) *alarm {
	a := &alarm{C: make(chan struct{}, 1)}
	if fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC); err == nil {
		a.fd, a.file = uintptr(fd), os.NewFile(uintptr(fd), "timerfd")
		conn, _ := a.file.SyscallConn() // it fails only for a nil file
		// The poller calls at each expiry, until the file is closed. Setting the timer clears it, so it is never read.
		go func() { _ = conn.Read(func(uintptr) bool { a.ring(); return false }) }()
	} else {
		a.fallback = time.AfterFunc(after, a.ring)
	}
	a.Reset(after)
	return a
}

func (a *alarm) ring() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.due.IsZero() && time.Until(a.due) <= 0 {
		a.due = time.Time{}
		notify(a.C)
	}
}

// Reset sets the alarm, and discards a ring that has not been received.
func (a *alarm) Reset(after time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	select {
	case <-a.C:
	default:
	}
	if a.due = time.Now().Add(after); a.file == nil {
		a.fallback.Reset(after)
		return
	}
	// A system call that is not raw would wake the monitor. Zero would disarm the timer.
	setting := unix.ItimerSpec{Value: unix.NsecToTimespec(max(after.Nanoseconds(), 1))}
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, a.fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0) // the arguments are valid
}

// Stop ends the alarm permanently.
func (a *alarm) Stop() {
	if a.file == nil {
		a.fallback.Stop()
	} else {
		_ = a.file.Close() // nothing was written
	}
}
