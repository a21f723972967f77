// Package progress draws a progress bar on a terminal while work takes long.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/jobmon/jobmon/internal/job/work"
)

const (
	// Delay is how long work goes on before it gets a bar.
	Delay     = time.Second
	redraw    = 100 * time.Millisecond
	longest   = 30
	clearLine = "\r\x1b[K"
)

// A Bar is safe for concurrent use. A nil Bar shows nothing.
type Bar struct {
	counter work.Counter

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
		b.counter.Reset()
	}
}

// Work returns the counter that the bar shows; nil for a nil Bar.
func (b *Bar) Work() *work.Counter {
	if b == nil {
		return nil
	}
	return &b.counter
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
	share, known := b.counter.Share()
	room := min(max(b.width-len(b.label)-len(" [] 100% "), 0), longest)
	filled := int(share * float64(room))
	line := fmt.Sprintf("%s [%s%s] %3d%%", b.label, strings.Repeat("#", filled), strings.Repeat(".", room-filled), int(100*share))
	if !known {
		line = b.label + " ..."
	}
	_, _ = io.WriteString(b.w, clearLine+line[:min(len(line), b.width-1)]) // a line that wrapped could not be erased
	b.drawn = true
	b.timer.Reset(redraw)
}
