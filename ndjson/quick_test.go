package ndjson

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

type selfWriting struct {
	text string
	err  error
}

func (s selfWriting) AppendJSON(line []byte) ([]byte, error) { return append(line, s.text...), s.err }

func TestARecordCanWriteItself(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	w, broken := NewWriter(path), errors.New("broken")
	if err := w.Append(selfWriting{`{"half":`, broken}); !errors.Is(err, broken) {
		t.Errorf("a record that fails gives %v", err)
	}
	if err := errors.Join(w.Append(selfWriting{text: `{"a":1}`}), w.Append(2), w.Close()); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(path); string(text) != "{\"a\":1}\n2\n" {
		t.Errorf("got %q", text)
	}
}
