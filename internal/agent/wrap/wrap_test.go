package wrap

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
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

func TestTheWitnessSeesEachSignalOnce(t *testing.T) {
	w := newWitness()
	defer w.dismiss()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1} {
		rig.Must(t, syscall.Kill(w.pid, signal))
	}
	if w.saw(syscall.SIGINT) || !w.saw(syscall.SIGTERM) || w.saw(syscall.SIGTERM) || !w.saw(syscall.SIGUSR1) {
		t.Error("want TERM and USR1 once each, and no INT")
	}
}
