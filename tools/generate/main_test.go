package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate("../..")
	if err != nil {
		t.Fatal(err)
	}
	if len(files) != 7 {
		t.Fatalf("generated %d files, want four schemas and three pages", len(files))
	}
	for name, want := range files {
		have, _ := os.ReadFile(filepath.Join("../..", name))
		if diff := cmp.Diff(string(have), string(want)); diff != "" {
			t.Errorf("%s is out of date; run make generate:\n%s", name, diff)
		}
	}
}
