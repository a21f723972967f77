package wrap

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestFindSearchesAsAShellDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	rig.WriteFiles(t, ".", map[string]string{"a/data": "", "a/tool/x": "", "b/tool": "#!/bin/sh\n", "here": "#!/bin/sh\n"})
	rig.Must(t, errors.Join(os.Chmod("a/data", 0o644), os.Chmod("b/tool", 0o755), os.Chmod("here", 0o755)))
	t.Setenv("PATH", "a:b:")
	for name, want := range map[string]string{"tool": "b/tool", "here": "./here", "a/data": "a/data"} {
		if path, err := Find(name); path != want || err != nil {
			t.Errorf("%s: found %q, %v", name, path, err)
		}
	}
	for name, want := range map[string]error{"data": fs.ErrPermission, "absent": exec.ErrNotFound, "./absent": fs.ErrNotExist} {
		if _, err := Find(name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestWithoutASupervisorTheCommandStillGetsTERM(t *testing.T) {
	defer signal.Reset()
	saved := make(chan struct{})
	outcome := RunDirectly("/bin/sh", []string{"sh", "-c", "kill -TERM $PPID; exec sleep 600"}, func() { close(saved) })
	if <-saved; outcome.Status != 143 || outcome.PeakRSS == 0 || outcome.Err != nil {
		t.Errorf("got %+v", outcome)
	}
	if outcome := RunDirectly("/", []string{"root"}, nil); outcome.Status != 126 || outcome.Err.Error() != "root: permission denied" {
		t.Errorf("got %+v", outcome)
	}
}
