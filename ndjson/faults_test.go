package ndjson

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAWriterBeginsARemovedFileWithItsHead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	w := NewWriter(path)
	err := errors.Join(w.AppendHead("head"), w.Append(1), w.Flush(), os.Remove(path), w.Append(2), w.Flush(), w.Release(), w.Append(3), w.Close())
	if got := text(path); err != nil || got != "\"head\"\n3\n" || w.Lost() != 2 {
		t.Errorf("got %q with %d lost, %v", got, w.Lost(), err)
	}
}

// A descriptor that fails where the path still works stands in for a stale NFS handle.
func TestAWriterLosesNothingToAStaleHandle(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	w := NewWriter(path)
	if err := errors.Join(w.AppendHead("head"), w.Flush(), w.file.Close(), w.Append(1)); err != nil || w.Flush() == nil {
		t.Fatalf("the handle did not go stale: %v", err)
	}
	if err := errors.Join(w.Append(2), w.Close()); err != nil || text(path) != "\"head\"\n1\n2\n" || w.Lost() != 0 {
		t.Errorf("got %q with %d lost, %v", text(path), w.Lost(), err)
	}
}
