package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jobmon/jobmon/internal/base/human"
)

type csvFile struct {
	w       io.Writer
	columns []column
	// forTerminal escapes whatever could move the cursor.
	forTerminal bool
}

func newCSV(w io.Writer, columns []column, forTerminal bool) (format, error) {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	_, err := io.WriteString(w, strings.Join(names, ",")+"\n")
	return &csvFile{w, columns, forTerminal}, err
}

func (f *csvFile) batch() batch {
	b := &csvBatch{csvFile: f, cells: make([]string, len(f.columns))}
	b.writer = csv.NewWriter(&b.text)
	return b
}

func (f *csvFile) write(rows batch) error {
	b := rows.(*csvBatch)
	b.writer.Flush()
	_, err := b.text.WriteTo(f.w)
	return err
}

func (f *csvFile) close() error { return nil }

type csvBatch struct {
	*csvFile
	writer *csv.Writer
	text   bytes.Buffer
	cells  []string
	count  int
}

func (b *csvBatch) rows() int { return b.count }

func (b *csvBatch) add(r row) {
	for i := range b.columns {
		c := &b.columns[i]
		b.cells[i] = ""
		if field, ok := c.in(r); ok && c.list {
			list, _ := json.Marshal(field.Interface()) // it came from JSON
			b.cells[i] = string(list)
		} else if ok {
			if value, ok := c.cellOf(field); ok {
				b.cells[i] = value.spell(c.kind)
			}
		}
		if c.kind == text {
			if b.cells[i] = defuse(b.cells[i]); b.forTerminal {
				b.cells[i] = human.Text(b.cells[i])
			} else {
				b.cells[i] = human.EscapeControls(b.cells[i])
			}
		}
	}
	_ = b.writer.Write(b.cells) // a Buffer does not fail
	b.count++
}

func (c cell) spell(k kind) string {
	switch k {
	case text:
		return c.text
	case integer:
		return strconv.FormatInt(c.integer, 10)
	case boolean:
		return strconv.FormatBool(c.integer != 0)
	case timestamp:
		return time.UnixMilli(c.integer).UTC().Format("2006-01-02T15:04:05.000Z")
	}
	// With a point even if it is whole, so that a reader that guesses types from the first rows is right.
	number := strconv.FormatFloat(c.float, 'f', -1, 64)
	if !strings.Contains(number, ".") {
		number += ".0"
	}
	return number
}

// defuse puts an apostrophe wherever a spreadsheet could see a formula begin:
// at the start of the text, and after what some locales split cells or rows on.
func defuse(text string) string {
	var out strings.Builder
	for text != "" {
		first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r) }))
		if strings.ContainsRune("=+-@＝＋－＠", first) || out.Len() == 0 && (text[0] == '\t' || text[0] == '\r') {
			out.WriteByte('\'')
		}
		end := strings.IndexAny(text, ";\t\r\n") + 1
		if end == 0 {
			end = len(text)
		}
		out.WriteString(text[:end])
		text = text[end:]
	}
	return out.String()
}
