package procfs

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// AwaitExit returns true when the process pid ends, or false when ctx does.
// It works for any process, not just a child.
func AwaitExit(ctx context.Context, pid int) bool {
	if watched := WatchExit(ctx, pid); watched {
		return ctx.Err() == nil
	}
	first, _ := FS("").Stat(pid)
	for ctx.Err() == nil {
		if now, err := FS("").Stat(pid); err != nil || now.Zombie || now.StartTicks != first.StartTicks {
			return true
		}
		time.Sleep(time.Second)
	}
	return false
}

// WatchExit returns the moment that the process pid ends, or ctx does. It
// reports false, at once, if pid has gone already or the kernel cannot watch
// it, as before Linux 5.3.
func WatchExit(ctx context.Context, pid int) bool {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return false
	}
	_ = unix.SetNonblock(fd, true) // if that fails, so does Read below
	pidfd := os.NewFile(uintptr(fd), "pidfd")
	defer pidfd.Close()
	defer context.AfterFunc(ctx, func() { _ = pidfd.Close() })()
	raw, err := pidfd.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Read(func(fd uintptr) bool {
		n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		return n > 0
	})
	return err == nil || ctx.Err() != nil
}
