package rig

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// detectsRaces reports whether this test program was built with -race. The commands then are too.
func detectsRaces() bool {
	info, known := debug.ReadBuildInfo()
	return known && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// WatchForRaces returns a variable for the commands that a test runs, with which a race
// fails the test. Their reports go in files, since a logger has no standard error.
func WatchForRaces(t *testing.T) (env []string) {
	t.Helper()
	if !detectsRaces() {
		return nil
	}
	dir, err := os.MkdirTemp("", "jobmon-races-")
	Must(t, err)
	Must(t, os.Chmod(dir, 0o777)) // a site's logger becomes another user
	t.Cleanup(func() {
		reports, _ := os.ReadDir(dir) // it was made above
		for _, report := range reports {
			t.Error(Text(dir, report.Name()))
		}
		_ = os.RemoveAll(dir)
	})
	return []string{"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race")}
}
