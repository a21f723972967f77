package probe

import (
	"context"
	"sync"
	"time"

	"github.com/jobmon/jobmon/internal/collect/amdgpu"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
)

// inProcess reads AMD's GPUs in the logger itself, since that takes only files, and a probe would cost
// more than the reading. A read that hangs cannot be killed, and the supervisor then waits for it as for a
// probe that is stuck in a driver.
type inProcess struct {
	reader   amdgpu.Reader
	canceled <-chan struct{}
	reading  sync.WaitGroup
	closed   chan struct{}
}

func startInProcess(ctx context.Context) (reader, error) {
	return &inProcess{canceled: ctx.Done(), closed: make(chan struct{})}, nil
}

func (p *inProcess) ask(request wire.Request, timeout time.Duration) wire.Reply {
	replies := make(chan wire.Reply, 1)
	p.reading.Go(func() { replies <- p.reader.Read(request) })
	select {
	case reply := <-replies:
		return reply
	case <-p.canceled:
	case <-time.After(timeout):
	}
	return failure("the amdgpu driver did not answer in %v", timeout)
}

func (p *inProcess) kill() {
	go func() {
		p.reading.Wait()
		p.reader.Close()
		close(p.closed)
	}()
}

func (p *inProcess) gone() <-chan struct{} { return p.closed }
