// Package cli runs the commands of jobmon and jobsum, prints their errors and chooses the exit status.
package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/version"
)

// The exit statuses, other than success.
const (
	Failure = 1
	Misuse  = 2
)

// Status is an error that only sets the exit status. Its message has been printed already.
type Status int

func (s Status) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// Exit returns the error that makes [Execute] return status.
func Exit(status int) error {
	if status == 0 {
		return nil
	}
	return Status(status)
}

// failure is an error from a command whose arguments were valid.
type failure struct{ error }

// Failed marks err, which may be nil, as a failure (status 1). Any other error is a usage error (status 2).
func Failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// Execute runs a program's command, and returns its exit status.
func Execute(root *cobra.Command, args []string) int {
	root.Version, root.SilenceErrors, root.SilenceUsage, root.DisableSuggestions = version.Number, true, true, true
	// Giving cobra a template would link text/template, and with it every method
	// of every type: 1.3 MB more in each logger's memory.
	if len(args) == 1 && (args[0] == "--version" || args[0] == "-v") {
		_, _ = fmt.Fprintln(root.OutOrStdout(), root.Name(), root.Version) // a failed write cannot be reported anywhere
		return 0
	}
	root.SetArgs(args)
	ran, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, reported := errors.AsType[Status](err); reported {
		return int(status)
	}
	if _, failed := errors.AsType[failure](err); failed {
		Note(root, "%v", err)
		return Failure
	}
	Note(root, "%v; see %s --help", err, ran.CommandPath())
	return Misuse
}

// Note prints a line for the user on standard error.
func Note(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(cmd.Root().Name() + ": " + human.Text(fmt.Sprintf(format, args...)))
}
