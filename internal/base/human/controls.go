package human

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// isControl is true of what a terminal acts on, and of what reorders a line.
// It is narrower than [Text]'s rule, since data must keep joiners and the like.
func isControl(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r >= 0x61c && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EscapeControls is for text in a file that someone may print, such as a CSV
// cell. It keeps newlines and tabs, and writes other controls as \u001b.
//
// In JSON text that changes no value, and escapes the controls that encoding/json does not.
func EscapeControls(s string) string {
	if !strings.ContainsFunc(s, isControl) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if isControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// JSONWriter returns a writer that applies [EscapeControls] to an encoder's
// output. Each write must end on a whole character.
func JSONWriter(w io.Writer) io.Writer { return jsonWriter{w} }

type jsonWriter struct{ io.Writer }

func (w jsonWriter) Write(text []byte) (int, error) {
	// An encoder has escaped the controls below the space, so only these bytes can begin one.
	mayHave := slices.ContainsFunc([]byte{0x7f, 0xc2, 0xd8, 0xe2}, func(b byte) bool { return bytes.IndexByte(text, b) >= 0 })
	if !mayHave {
		return w.Writer.Write(text)
	}
	if _, err := io.WriteString(w.Writer, EscapeControls(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}
