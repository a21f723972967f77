package scheduler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/schema"
)

// AskTimeout is how long a busy scheduler may take to answer.
const AskTimeout = 5 * time.Second

// Ask queries the scheduler once, and fills in what the environment lacked.
// After an error the Job is as it was, or better.
func (j *Job) Ask(env Env) error {
	var argv []string
	var read func(string) error
	switch j.Scheduler() {
	case Slurm:
		argv, read = []string{"scontrol", "show", "job", j.ID}, j.readScontrol
		// The job's own TZ and time format must not change how its start is read.
		env = append(env.Without("SCONTROL_", "SLURM_CLUSTERS="), "SLURM_TIME_FORMAT=%s")
	case PBS:
		argv, read = []string{"qstat", "-f", j.ID}, j.readQstat
	default:
		return nil
	}
	text, err := env.Output(AskTimeout, argv...)
	if err != nil {
		return err
	}
	if err := read(text); err != nil {
		return fmt.Errorf("%s: %w", argv[0], err)
	}
	j.Booking.Source = schema.SourceScheduler
	return nil
}

// Output runs a program that [Env.Program] finds, and returns what it prints.
func (e Env) Output(timeout time.Duration, argv ...string) (string, error) {
	path, err := e.Program(argv[0])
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
		return "", fmt.Errorf("%s did not answer in %v", argv[0], timeout)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(bytes.TrimSpace(exit.Stderr)) > 0 {
		complaint, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		return "", fmt.Errorf("%s said %.200q", argv[0], complaint)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", argv[0], err)
	}
	return string(out), nil
}
