package ndjson

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func scan(t *testing.T, text string) (lines []string, end Position) {
	t.Helper()
	s := NewScanner(strings.NewReader(text), Position{})
	for {
		line, err := s.Next()
		if errors.Is(err, io.EOF) {
			return lines, s.Position()
		}
		shown := string(line.Text)
		if line.TooLong {
			shown = "too long"
		}
		if line.Torn {
			shown += " (torn)"
		}
		lines = append(lines, shown)
	}
}

func TestScanner(t *testing.T) {
	longest := strings.Repeat("x", MaxLine)
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"plain":          {"a\nb\n", []string{"a", "b"}},
		"from Windows":   {"\ufeffa\r\n\r\n  b \r\n", []string{"a", "b"}},
		"torn":           {"a\nb", []string{"a", "b (torn)"}},
		"after a crash":  {"a\nhalf\x00\x00b\n\x00\x00\n\x00", []string{"a", "half", "b"}},
		"a large hole":   {strings.Repeat("\x00", 3*MaxLine) + "a\n", []string{"a"}},
		"at the limit":   {longest + "\nb\n", []string{longest, "b"}},
		"over the limit": {longest + "x\nb\n" + longest + longest, []string{"too long", "b", "too long (torn)"}},
	} {
		lines, end := scan(t, c.text)
		if !cmp.Equal(lines, c.want) {
			t.Errorf("%s: got %.40q", name, lines)
		}
		if want := (Position{int64(strings.LastIndex(c.text, "\n") + 1), strings.Count(c.text, "\n")}); end != want {
			t.Errorf("%s: ends at %v, want %v", name, end, want)
		}
	}
}

func text(path string) string {
	bytes, _ := os.ReadFile(path)
	return string(bytes)
}

func TestWriterKeepsWhatIsThereAndBeginsANewLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	w := NewWriter(path)
	if err := errors.Join(os.WriteFile(path, []byte("1\n[2,"), 0o644), w.Append("<3>"), w.Close()); err != nil {
		t.Fatal(err)
	}
	if got := text(path); got != "1\n[2,\n\"<3>\"\n" {
		t.Errorf("got %q", got)
	}
}

func TestWriterHoldsABoundedBacklogUntilItCanWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	w := NewWriter(filepath.Join(dir, "log"))
	line, queued := strings.Repeat("x", 1000), 0
	for ; w.Append(line) == nil; queued++ {
		if queued%100 == 0 && w.Flush() == nil || queued > 5000 {
			t.Fatalf("after %d lines, a write to nowhere has succeeded or there is no bound", queued)
		}
	}
	if err := errors.Join(w.AppendVital("end"), os.Mkdir(dir, 0o755), w.Close()); err != nil {
		t.Fatal(err)
	}
	if lines, _ := scan(t, text(filepath.Join(dir, "log"))); len(lines) != queued+1 || lines[queued] != `"end"` {
		t.Errorf("%d lines were queued and %d written", queued+1, len(lines))
	}
}

func TestWriterFinishesALineThatItTore(t *testing.T) {
	for before, want := range map[string]string{"[1,": "[1,2]\n3\n", "": "3\n"} { // the second: the file was removed
		path := filepath.Join(t.TempDir(), "log")
		w := NewWriter(path)
		w.unsent, w.midLine = []byte("2]\n3\n"), true
		if err := errors.Join(os.WriteFile(path, []byte(before), 0o644), w.Close()); err != nil || text(path) != want {
			t.Errorf("got %q, %v; want %q", text(path), err, want)
		}
	}
}
