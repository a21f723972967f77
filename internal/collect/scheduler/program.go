package scheduler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// AskTimeout is how long a busy scheduler may take to answer.
const AskTimeout = 5 * time.Second

// These are why a program gave no output.
var (
	ErrNoProgram = errors.New("is not on PATH")
	ErrTimeout   = errors.New("did not answer")
)

// Program finds a program on PATH, and then in moreDirs. Prologues and tasks
// have little or no PATH. Relative entries are skipped: root must not run what
// a user left in a directory.
func (e Env) Program(name string, moreDirs ...string) (string, error) {
	for _, dir := range append(filepath.SplitList(cmp.Or(e.Get("PATH"), "/usr/local/bin:/usr/bin:/bin")), moreDirs...) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); filepath.IsAbs(path) && err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s %w", name, ErrNoProgram)
}

// Output runs a program that [Env.Program] finds, and returns what it prints.
func (e Env) Output(timeout time.Duration, argv ...string) (string, error) {
	return e.OutputFrom(nil, timeout, argv...)
}

// OutputFrom is [Env.Output] for a program that may be in moreDirs.
func (e Env) OutputFrom(moreDirs []string, timeout time.Duration, argv ...string) (string, error) {
	path, err := e.Program(argv[0], moreDirs...)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, argv[1:]...)
	cmd.Env, cmd.WaitDelay = e, 100*time.Millisecond
	// Sites wrap these programs in scripts, whose children must end too.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s %w in %v", argv[0], ErrTimeout, timeout)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(bytes.TrimSpace(exit.Stderr)) > 0 {
		message, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		return "", fmt.Errorf("%s said %.200q", argv[0], message)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", argv[0], err)
	}
	return string(out), nil
}
