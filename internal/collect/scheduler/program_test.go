package scheduler

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestAQueryThatHangsIsEnded(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"scontrol": "#!/bin/sh\n/bin/sleep 600\n"})
	if _, err := (Env{"PATH=" + dir}).Output(50*time.Millisecond, "scontrol"); err == nil || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("got %v", err)
	}
	t.Chdir(dir)
	if path, err := (Env{"PATH=.:"}).Program("scontrol"); err == nil && !filepath.IsAbs(path) {
		t.Errorf("would run %s from the working directory", path)
	}
}
