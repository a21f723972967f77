// Package progress owns the bar that a terminal shows while work takes long.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Patience is how long work goes on before it gets a bar.
	Patience  = time.Second
	redraw    = 100 * time.Millisecond
	longest   = 30
	clearLine = "\r\x1b[K"
)

// A Bar is safe for concurrent use. A nil Bar shows nothing.
type Bar struct {
	done, total atomic.Int64

	mu    sync.Mutex
	w     io.Writer
	width int
	label string
	drawn bool
	timer *time.Timer // nil once stopped
}

// Start returns a bar that appears on the terminal w after a delay.
func Start(w io.Writer, width int, delay time.Duration) *Bar {
	b := &Bar{w: w, width: width}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.timer = time.AfterFunc(delay, b.draw)
	return b
}

// Stage begins a new kind of work, of which none is known yet.
func (b *Bar) Stage(label string) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.label = label
		b.done.Store(0)
		b.total.Store(0)
	}
}

// Expect adds to the work that there is to do.
func (b *Bar) Expect(n int64) {
	if b != nil {
		b.total.Add(n)
	}
}

// Done adds to the work that is done.
func (b *Bar) Done(n int64) {
	if b != nil {
		b.done.Add(n)
	}
}

// Aside takes the bar away while say writes to the terminal.
func (b *Bar) Aside(say func()) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.erase()
	}
	say()
}

// Stop takes the bar away for good.
func (b *Bar) Stop() {
	b.Aside(func() {
		if b != nil && b.timer != nil {
			b.timer.Stop()
			b.timer = nil
		}
	})
}

func (b *Bar) erase() {
	if b.drawn {
		_, _ = io.WriteString(b.w, clearLine) // the work matters, not its bar
	}
	b.drawn = false
}

func (b *Bar) draw() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer == nil {
		return
	}
	share := min(float64(b.done.Load())/float64(max(b.total.Load(), 1)), 1)
	room := min(max(b.width-len(b.label)-len(" [] 100% "), 0), longest)
	filled := int(share * float64(room))
	line := fmt.Sprintf("%s [%s%s] %3d%%", b.label, strings.Repeat("#", filled), strings.Repeat(".", room-filled), int(100*share))
	if b.total.Load() == 0 {
		line = b.label + " ..."
	}
	_, _ = io.WriteString(b.w, clearLine+line[:min(len(line), b.width-1)]) // a line that wrapped could not be erased
	b.drawn = true
	b.timer.Reset(redraw)
}
