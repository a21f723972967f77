package control

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// Conn is one connection. Anyone can connect to an abstract socket, so both
// ends look at Peer, which the kernel vouches for.
type Conn struct {
	Peer   syscall.Ucred
	socket *os.File
	lines  *bufio.Scanner
}

// Dial connects to a listener of root's or of the user uid's.
func Dial(a Address, uid int) (*Conn, error) {
	socket, err := Connect(syscall.SOCK_STREAM, string(a))
	if err != nil {
		return nil, err
	}
	c, err := FromFile(socket)
	if err == nil && !c.Trusted(uid) {
		c.Close()
		return nil, ErrOtherUser
	}
	return c, err
}

// FromFile takes over a connected socket, which does not block.
func FromFile(socket *os.File) (*Conn, error) {
	peer, err := peerOf(socket)
	if err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("cannot identify the process at the other end: %w", err)
	}
	return &Conn{Peer: *peer, socket: socket, lines: linesOf(socket)}, nil
}

// SyscallConn gives the descriptor, to pass to another process.
func (c *Conn) SyscallConn() (syscall.RawConn, error) { return c.socket.SyscallConn() }

func linesOf(socket *os.File) *bufio.Scanner {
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
