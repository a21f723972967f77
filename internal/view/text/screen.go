package text

import (
	"cmp"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"
)

const (
	defaultWidth = 80
	minWidth     = 10
	maxWidth     = 1000
)

// A Screen is what output may take up and use.
type Screen struct {
	Width int
	// Height is 0 unless the output is a terminal whose cursor can be moved.
	Height int
	Colour bool
	// Unicode is false outside UTF-8 locales. All output is then ASCII.
	Unicode bool
}

// ScreenOf says what w can show now. A terminal gives its own size, and anything
// else is $COLUMNS wide, or 80.
func ScreenOf(w io.Writer, getenv func(string) string) Screen {
	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")))
	s := Screen{Unicode: strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8")}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		width, height, _ := term.GetSize(int(file.Fd())) // 0 if it is unknown
		if s.Width = width; getenv("TERM") != "dumb" {
			s.Height, s.Colour = cmp.Or(height, 24), getenv("NO_COLOR") == ""
		}
	}
	if columns, err := strconv.Atoi(getenv("COLUMNS")); s.Width <= 0 && err == nil && columns > 0 {
		s.Width = columns
	}
	s.Width = min(max(cmp.Or(s.Width, defaultWidth), minWidth), maxWidth)
	return s
}

// A style is the parameters of an SGR sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	good    style = "1;38;5;34"
	caution style = "1;38;5;172"
	bad     style = "1;38;5;196"
)

func (s Screen) paint(how style, text string) string {
	if !s.Colour || how == plain || text == "" {
		return text
	}
	return "\x1b[" + string(how) + "m" + text + "\x1b[0m"
}

// glyphs chooses by the locale.
func (s Screen) glyphs(unicode, ascii string) string {
	if s.Unicode {
		return unicode
	}
	return ascii
}

func unpainted(line string) string {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(line, "\x1b[")
		if text.WriteString(before); !found {
			return text.String()
		}
		_, line, _ = strings.Cut(after, "m")
	}
}
