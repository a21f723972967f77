package control

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/agent/timeout"
)

const maxMessage = 64 << 10

// ErrInUse means that another process listens at the address.
var ErrInUse = syscall.EADDRINUSE

// ErrOtherUser means that the listener is another user's.
var ErrOtherUser = errors.New("another user's process holds jobmon's address")

// ErrNoAnswer means that the other end is there but has not answered.
var ErrNoAnswer = errors.New("no answer")

// Listen claims an address. The error may match [ErrInUse].
func Listen(a Address) (*net.UnixListener, error) {
	return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: string(a)})
}

// Conn is one connection. Anyone can connect to an abstract socket, so both
// ends look at Peer, which the kernel vouches for.
type Conn struct {
	Peer   syscall.Ucred
	socket *net.UnixConn
	lines  *bufio.Scanner
}

// Dial connects to a listener of root's or of the user uid's.
func Dial(a Address, uid int) (*Conn, error) {
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: string(a)})
	if err != nil {
		return nil, err
	}
	c, err := newConn(socket)
	if err == nil && !c.Trusted(uid) {
		c.Close()
		return nil, ErrOtherUser
	}
	return c, err
}

// Accept returns the next connection, from any user.
func Accept(listener *net.UnixListener) (*Conn, error) {
	socket, err := listener.AcceptUnix()
	if err != nil {
		return nil, err
	}
	return newConn(socket)
}

// FromFile takes over a connection that another process made, and closes file.
func FromFile(file *os.File) (*Conn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if socket, ok := conn.(*net.UnixConn); ok {
		return newConn(socket)
	}
	return nil, cmp.Or[error](err, syscall.ENOTSOCK)
}

// SyscallConn gives the descriptor, to pass to another process.
func (c *Conn) SyscallConn() (syscall.RawConn, error) { return c.socket.SyscallConn() }

func newConn(socket *net.UnixConn) (*Conn, error) {
	var peer *syscall.Ucred
	raw, err := socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			peer, _ = syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
		})
	}
	if err != nil || peer == nil {
		_ = socket.Close()
		return nil, errors.Join(errors.New("cannot identify the process at the other end"), err)
	}
	return &Conn{Peer: *peer, socket: socket, lines: linesOf(socket)}, nil
}

func linesOf(socket *net.UnixConn) *bufio.Scanner {
	lines := bufio.NewScanner(socket)
	lines.Buffer(nil, maxMessage)
	return lines
}

// Trusted reports whether the peer is root or the user uid.
func (c *Conn) Trusted(uid int) bool { return c.Peer.Uid == 0 || int(c.Peer.Uid) == uid }

// Send writes a Request or a Reply.
func (c *Conn) Send(message any) error {
	_ = c.socket.SetWriteDeadline(time.Now().Add(timeout.Send)) // a closed socket fails below
	return json.NewEncoder(c.socket).Encode(message)
}

// Receive reads a Request or a Reply. It waits for ever if limit is 0.
func (c *Conn) Receive(message any, limit time.Duration) error {
	var deadline time.Time
	if limit > 0 {
		deadline = time.Now().Add(limit)
	}
	_ = c.socket.SetReadDeadline(deadline) // a closed socket fails below
	if c.lines.Scan() {
		return json.Unmarshal(c.lines.Bytes(), message)
	}
	if errors.Is(c.lines.Err(), os.ErrDeadlineExceeded) {
		c.lines = linesOf(c.socket) // a Scanner never recovers from an error, and the answer may yet come
		return fmt.Errorf("%w in %v", ErrNoAnswer, limit)
	}
	return io.EOF
}

// Call sends a request and waits for its reply.
func (c *Conn) Call(request Request, limit time.Duration) (Reply, error) {
	var reply Reply
	_ = c.Send(request) // a logger that has ended may have left its reply all the same
	err := c.Receive(&reply, limit)
	return reply, err
}

// Close closes the connection.
func (c *Conn) Close() { _ = c.socket.Close() }
