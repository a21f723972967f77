//go:build amd64 || arm64

package supervisor

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sys makes a system call. As in the kernel, a negative result is an errno.
//
//go:norace
func sys(trap uintptr, args ...uintptr) int {
	var a [6]uintptr
	for i := range args { //nolint:staticcheck // copy calls the race detector, even here
		a[i] = args[i]
	}
	result, _, err := syscall.RawSyscall6(trap, a[0], a[1], a[2], a[3], a[4], a[5])
	if err != 0 {
		return -int(err)
	}
	return int(result)
}

// addr is safe here, since there is no collector and the stack never moves.
//
//go:norace
func addr[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// cString takes a string that ends with a zero byte.
//
//go:norace
func cString(s string) *byte { return unsafe.StringData(s) }

// text returns a C string, or "" for nil.
//
//go:norace
//go:nocheckptr
func text(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return unsafe.String(p, n)
}

//go:norace
func hasPrefix(s, prefix string) bool { return len(s) >= len(prefix) && s[:len(prefix)] == prefix }

// forkChild returns as fork does. The child is killed if the supervisor is.
//
//go:norace
func forkChild(flags uintptr) int {
	pid := sys(unix.SYS_CLONE, flags|uintptr(unix.SIGCHLD))
	if pid == 0 {
		if sys(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL)); sys(unix.SYS_GETPPID) != shared.PID {
			exit(statusOwnError)
		}
	}
	return pid
}

// awaitExit does nothing for pid 0.
//
//go:norace
func awaitExit(pid int) {
	for pid > 0 && sys(unix.SYS_WAIT4, uintptr(pid)) == -int(unix.EINTR) {
		continue
	}
}

//go:norace
func exit(status int) { sys(unix.SYS_EXIT_GROUP, uintptr(status)) }

//go:norace
func warn(line string) {
	sys(unix.SYS_WRITE, uintptr(syscall.Stderr), addr(unsafe.StringData(line)), uintptr(len(line)))
}

//go:norace
func sleep(d time.Duration) {
	t := timespec(d)
	sys(unix.SYS_NANOSLEEP, addr(&t))
}

//go:norace
func timespec(d time.Duration) unix.Timespec {
	return unix.Timespec{Sec: int64(d / time.Second), Nsec: int64(d % time.Second)}
}

//go:norace
func open(path *byte, flags uintptr) int {
	cwd := unix.AT_FDCWD
	return sys(unix.SYS_OPENAT, uintptr(cwd), addr(path), flags|unix.O_CLOEXEC)
}

//go:norace
func closeFD(fd int) { sys(unix.SYS_CLOSE, uintptr(fd)) }

// closeAllBut lists /proc/self/fd, since close_range needs Linux 5.9.
//
//go:norace
func closeAllBut(keep ...int) {
	const lengthAt, nameAt = 16, 19 // in a linux_dirent64, whose length here fits one byte
	var entries [1024]byte
	dir := open(cString("/proc/self/fd\x00"), unix.O_RDONLY)
	for n := 1; n > 0; {
		n = sys(unix.SYS_GETDENTS64, uintptr(dir), addr(&entries), uintptr(len(entries)))
		for at := 0; at < n; at += int(entries[at+lengthAt]) {
			fd, name := 0, text(&entries[at+nameAt])
			for i := range len(name) {
				fd = fd*10 + int(name[i]-'0')
			}
			kept := name[0] == '.' || fd == dir
			for _, k := range keep {
				kept = kept || fd == k
			}
			if !kept {
				closeFD(fd)
			}
		}
	}
	closeFD(dir)
}

// socketPair returns -1 twice if it fails.
//
//go:norace
func socketPair() (int, int) {
	fds := [2]int32{-1, -1}
	sys(unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0, addr(&fds))
	return int(fds[0]), int(fds[1])
}

// send never waits, and raises no SIGPIPE.
//
//go:norace
func send(socket int, data *byte, length int) {
	sys(unix.SYS_SENDTO, uintptr(socket), addr(data), uintptr(length), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL)
}

//go:norace
func sendByte(socket int, b byte) { send(socket, &b, 1) }

// receiveDescriptor returns the descriptor that is waiting in socket, or -1.
//
//go:norace
func receiveDescriptor(socket int) int {
	var rights struct {
		header unix.Cmsghdr
		fd     int32
	}
	var data byte
	vector := unix.Iovec{Base: &data, Len: 1}
	message := unix.Msghdr{Iov: &vector, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&rights)), Controllen: uint64(unsafe.Sizeof(rights))}
	if sys(unix.SYS_RECVMSG, uintptr(socket), addr(&message), unix.MSG_DONTWAIT|unix.MSG_CMSG_CLOEXEC) < 1 || rights.header.Type != unix.SCM_RIGHTS {
		return -1
	}
	return int(rights.fd)
}
