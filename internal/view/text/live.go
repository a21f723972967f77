package text

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

const (
	// The alternate screen, with no cursor and no wrapping, so that a line that is too long after a resize
	// does not scroll it.
	enter = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	leave = "\x1b[?7h\x1b[?25h\x1b[?1049l"

	home, clearRight, clearBelow = "\x1b[H", "\x1b[K", "\x1b[J"
)

// A Live shows one page after another on a terminal's alternate screen. It is safe for concurrent use.
type Live struct {
	w io.Writer

	lock   sync.Mutex
	page   *Page
	frame  string // what is on the alternate screen; "" if the normal screen is showing
	closed bool
}

// NewLive returns a Live that has not yet written anything.
func NewLive(w io.Writer) *Live { return &Live{w: w} }

// Show draws a page over the last. It never clears the screen first, which
// would flicker, and writes nothing if nothing has changed.
func (l *Live) Show(p *Page) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.closed {
		return nil
	}
	l.page = p
	return l.draw()
}

func (l *Live) draw() error {
	frame := l.page.frame()
	if frame == l.frame {
		return nil
	}
	_, err := io.WriteString(l.w, when(l.frame == "", enter)+frame)
	l.frame = frame
	return err
}

// Aside restores the normal screen while do runs.
func (l *Live) Aside(do func()) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	err := l.leave()
	if do(); err != nil || l.page == nil || l.closed {
		return err
	}
	return l.draw()
}

// Close restores the normal screen, and prints the whole of the last page on it.
func (l *Live) Close() error {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.closed = true
	if err := l.leave(); err != nil || l.page == nil {
		return err
	}
	return l.page.Print(l.w)
}

func (l *Live) leave() (err error) {
	if l.frame != "" {
		_, err = io.WriteString(l.w, leave)
	}
	l.frame = ""
	return err
}

// frame is as much of the page as the screen holds, with what draws it over another.
func (p *Page) frame() string {
	s, lines := p.screen, slices.Clone(p.trimmed())
	if len(lines) > s.Height {
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	}
	if kept := max(s.Height-1, 1); len(lines) > s.Height {
		more := fmt.Sprintf("%d more lines do not fit; Ctrl-C prints them all", len(lines)-kept)
		lines = append(lines[:kept], s.paint(faint, s.clip(more, s.Width)))[:max(s.Height, 1)]
	}
	var frame strings.Builder
	frame.WriteString(home)
	for i, line := range lines {
		frame.WriteString(when(i > 0, "\r\n") + line)
		// In the last column the cursor stays on the last letter, which clearing would take too.
		if widthOf(unpainted(line)) < s.Width {
			frame.WriteString(clearRight)
		}
	}
	return frame.String() + when(len(lines) < s.Height, "\r\n"+clearBelow)
}
