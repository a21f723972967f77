package probe

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

const (
	maxReplyBytes = 2 << 20
	maxGPUs       = 256
)

// child is one probe process.
type child struct {
	cmd           *exec.Cmd
	input, output *os.File
	replies       *bufio.Scanner
	stderr        stderrLine
	stopWatching  func() bool

	reaping sync.Once
	reaped  chan struct{}
}

func (l launcher) start(ctx context.Context, path string) (*child, error) {
	childInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childInput.Close()
	output, childOutput, err := os.Pipe()
	if err != nil {
		input.Close()
		return nil, err
	}
	defer childOutput.Close()
	c := &child{cmd: exec.Command(path, wire.ServeFlag), input: input, output: output, replies: bufio.NewScanner(output), reaped: make(chan struct{})}
	c.replies.Buffer(nil, maxReplyBytes)
	// A partial line means that the probe died, and is not a reply.
	c.replies.Split(func(text []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(text, false) })
	c.cmd.Dir, c.cmd.Env, c.cmd.WaitDelay = "/", l.environment(), reapWait/2
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = childInput, childOutput, &c.stderr
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := l.guard.start(c.cmd); err != nil {
		input.Close()
		output.Close()
		if path, ok := errors.AsType[*os.PathError](err); ok {
			err = path.Err
		}
		return nil, err
	}
	c.stopWatching = context.AfterFunc(ctx, c.kill)
	return c, nil
}

// ask sends a request and returns the reply. If the probe gives none, it returns a failure marked Final.
func (c *child) ask(request wire.Request, timeout time.Duration) wire.Reply {
	request.Version = wire.Version
	line, _ := json.Marshal(request) // it holds nothing that can fail
	// These three fail only if the probe has gone, which the read then finds.
	_ = c.input.SetWriteDeadline(time.Now().Add(timeout))
	_ = c.output.SetReadDeadline(time.Now().Add(timeout))
	_, _ = c.input.Write(append(line, '\n'))
	if c.replies.Scan() {
		return decode(c.replies.Bytes())
	}
	switch err := c.replies.Err(); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return failure("jobmon-probe did not answer in %v", timeout)
	case errors.Is(err, bufio.ErrTooLong):
		return failure("jobmon-probe's answer is too long")
	}
	select {
	case <-c.gone():
		return failure("jobmon-probe died (%v)%s", c.cmd.ProcessState, c.stderr.String())
	case <-time.After(time.Second):
		return failure("jobmon-probe stopped answering")
	}
}

func decode(line []byte) wire.Reply {
	var reply wire.Reply
	err := json.Unmarshal(line, &reply)
	if err != nil || len(reply.GPUs) > maxGPUs || !slices.Contains([]string{schema.StatusOK, schema.StatusUnavailable, schema.StatusFailed}, reply.Status) {
		return failure("jobmon-probe's answer is not valid; check that it is from the same release as jobmon")
	}
	return reply
}

func (c *child) kill() {
	_ = c.cmd.Process.Kill() // it may have ended
	c.input.Close()
	c.output.Close()
}

// gone returns a channel that is closed when the process has ended. Call it only when the end is
// expected, because the wait uses a thread.
func (c *child) gone() <-chan struct{} {
	c.reaping.Do(func() {
		go func() {
			_ = c.cmd.Wait() // ProcessState tells
			c.stopWatching()
			close(c.reaped)
		}()
	})
	return c.reaped
}

// stderrLine keeps the line of a probe's standard error that is most likely to say why it died.
type stderrLine struct{ line string }

func (w *stderrLine) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		isCause := strings.HasPrefix(w.line, "SIG") || strings.HasPrefix(w.line, "panic: ") || strings.HasPrefix(w.line, "fatal error: ")
		if line = bytes.TrimSpace(line); len(line) > 0 && !isCause { // the lines after the cause are a stack trace
			w.line = fmt.Sprintf("%.200s", line)
		}
	}
	return len(text), nil
}

func (w *stderrLine) String() string {
	if w.line == "" {
		return ""
	}
	return ": " + w.line
}
