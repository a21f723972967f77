package control

import (
	"cmp"
	"errors"
	"os"
	"syscall"
)

// Sockets are plain files here. Package net would bring TCP and a DNS resolver, and add 300 KB to every logger's memory.

// Listen claims an address. The error may match [ErrInUse].
func Listen(a Address) (listener *os.File, err error) {
	const backlog = 1<<16 - 1 // the kernel lowers it to its limit
	return socket(syscall.SOCK_STREAM, string(a), func(fd int, name syscall.Sockaddr) error {
		if err := syscall.Bind(fd, name); err != nil {
			return err
		}
		return syscall.Listen(fd, backlog)
	})
}

// Connect opens a Unix socket of a kind such as [syscall.SOCK_DGRAM]. It does not wait for a listener whose queue is full.
func Connect(kind int, name string) (*os.File, error) { return socket(kind, name, syscall.Connect) }

func socket(kind int, name string, use func(int, syscall.Sockaddr) error) (*os.File, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, kind|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	if err == nil {
		if err = use(fd, &syscall.SockaddrUnix{Name: name}); err == nil {
			return os.NewFile(uintptr(fd), name), nil
		}
		syscall.Close(fd)
	}
	return nil, &os.PathError{Op: "socket", Path: name, Err: err}
}

// Accept returns the next connection, from any user. Once listener is closed, the error is [os.ErrClosed].
func Accept(listener *os.File) (*Conn, error) {
	var fd int
	raw, err := listener.SyscallConn()
	if err != nil || raw.Read(func(own uintptr) (done bool) {
		fd, _, err = syscall.Accept4(int(own), syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK)
		return !errors.Is(err, syscall.EAGAIN)
	}) != nil {
		return nil, os.ErrClosed
	}
	if err != nil {
		return nil, err
	}
	return FromFile(os.NewFile(uintptr(fd), listener.Name()))
}

// peerOf returns the process at the other end.
func peerOf(socket *os.File) (peer *syscall.Ucred, err error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	controlErr := raw.Control(func(fd uintptr) {
		peer, err = syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	})
	return peer, cmp.Or(controlErr, err)
}
