// Package rig has what the tests of whole programs share: building them, and
// reading and checking the files that they write.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Top returns the repository's directory, which a test is run in or below.
func Top() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) && Text(dir, "go.mod") == "" {
		dir = filepath.Dir(dir)
	}
	return dir
}

// Build builds the commands and the workload into dir, as they are released.
func Build(dir string, more ...string) error {
	err := build(dir, "CGO_ENABLED=0", append([]string{"./cmd/...", "./examples/workload"}, more...)...)
	if err == nil && detectsRaces() {
		err = build(dir, "CGO_ENABLED=1", "-race", "./cmd/jobmon", "./cmd/jobsum")
	}
	return err
}

func build(dir, variable string, args ...string) error {
	cmd := exec.Command("go", append([]string{"build", "-o", dir + "/"}, args...)...)
	cmd.Dir, cmd.Env = Top(), append(os.Environ(), variable)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// Unavailable ends a test that cannot run on this machine. In CI that is a failure.
func Unavailable(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("this test must run in CI: %s", why)
	}
	fmt.Fprintf(os.Stderr, "\n*** NOT RUN: %s: %s\n\n", t.Name(), why)
	t.Skip(why)
}

// Eventually waits for something that must happen. Its timeout only stops a failing test from hanging,
// and is not a test of speed.
func Eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for began := time.Now(); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// Between fails the test unless low <= got <= high.
func Between[N int | uint64 | float64](t *testing.T, what string, got, low, high N) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s = %v, want %v to %v", what, got, low, high)
	}
}

// Must fails the test at once on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WriteFiles makes the files below dir, given by path and text. A text that
// begins with "#!" is made executable.
func WriteFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	// Another test's child that was forked meanwhile would hold the file open until
	// its exec, and running the file would fail with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for name, text := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if len(text) > 1 && text[:2] == "#!" {
			mode = 0o755
		}
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(text), mode))
	}
}

// Text returns a file's text, or "" if it does not exist.
func Text(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(path...))
	return string(text)
}
