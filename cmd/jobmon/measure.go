package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jobmon/jobmon/internal/agent/client"
	"github.com/jobmon/jobmon/internal/base/cli"
)

const maxMarkBytes = 200

func runCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG]...",
		Short: "Measure every node of the job while a command runs",
		Long: `Measure every node of the job while COMMAND runs, merge, and print the result on
standard error. COMMAND keeps its input, output, signals and exit status.`,
		Example: `  jobmon run -- srun ./model
  jobmon run --dir '/scratch/{user}/jobmon' -- mpirun ./model
  srun jobmon run -- ./model     one logger on each node, not one for each rank`,
	}
	c := newClient(cmd, env, syntax{wrapsCommand: true}, func(c *client.Client, args []string) error {
		if len(args) == 0 {
			return errors.New("no command to run: put one after --")
		}
		c.DefaultDir(".")
		return cli.Exit(c.Run(args))
	})
	addLoggerFlags(cmd, c)
	addCommonFlags(cmd, c)
	return cmd
}

func startCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start [flags]",
		Short: "Begin measuring a region of a script",
		Long: `Begin measuring every node of the job, and return. Measuring ends with jobmon
stop, or with the script. A later region adds to the same files.`,
		Example: `  jobmon start
  srun ./model
  jobmon stop --status $?`,
	}
	c := newClient(cmd, env, syntax{}, noArguments(func(c *client.Client) int {
		c.DefaultDir(".")
		c.Guard(c.Start)
		return c.Status()
	}))
	addLoggerFlags(cmd, c)
	cmd.Flags().Func("output", "telemetry_start's template for the log's path", output(&c.Settings))
	cmd.Flags().Lookup("output").Hidden = true
	addCommonFlags(cmd, c)
	return cmd
}

func stopCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stop [--status N]",
		Short:   "End the region that start began",
		Long:    "End the region that jobmon start began, merge, and print the result on standard error.",
		Example: "  jobmon stop --status $?",
	}
	var status *int
	c := newClient(cmd, env, syntax{}, noArguments(func(c *client.Client) int {
		c.Guard(func() { c.Stop(status) })
		return c.Status()
	}))
	addHiddenLoggerFlags(cmd, c)
	cmd.Flags().Func("status", "record `N` as the exit status (default unknown)", set(&status, countFrom(0)))
	addCommonFlags(cmd, c)
	return cmd
}

func markCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mark NAME",
		Short: "Name the phase that begins now",
		Long: `Name the phase that begins now. A mark in the job script applies to every node.
The same mark from many ranks is one mark.`,
		Example: "  jobmon mark preprocess\n  ./prepare\n  jobmon mark solve\n  srun ./model",
	}
	c := newClient(cmd, env, syntax{interspersed: true}, func(c *client.Client, args []string) error {
		name := strings.Join(args, " ")
		switch {
		case name == "" && c.Strict:
			return errors.New("a mark needs a name")
		case name == "":
			c.Warn("a mark needs a name, as in: jobmon mark solve")
		case len(name) > maxMarkBytes:
			c.Warn("the mark's name is cut to %d bytes", maxMarkBytes)
			name = strings.ToValidUTF8(name[:maxMarkBytes], "")
			fallthrough
		default:
			c.Guard(func() { c.Mark(name) })
		}
		return cli.Exit(c.Status())
	})
	addHiddenLoggerFlags(cmd, c)
	addCommonFlags(cmd, c)
	return cmd
}

// addHiddenLoggerFlags lets a script give all its jobmon commands the same flags.
func addHiddenLoggerFlags(cmd *cobra.Command, c *client.Client) {
	addLoggerFlags(cmd, c)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
}

func nodeCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "node [flags]",
		Short: "Run one node's logger in the foreground",
		Long: `Run one node's logger in the foreground, until it is sent TERM. run and start do
this for you; it is for sites that launch loggers in a way of their own. Each
node adds itself to the manifest, and the last to end merges.`,
		Example: "  jobmon node --dir /scratch/jobmon --job-id 1234 &",
	}
	c := newClient(cmd, env, syntax{}, func(c *client.Client, args []string) error {
		c.DefaultDir(".")
		return noArguments((*client.Client).Node)(c, args)
	})
	addLoggerFlags(cmd, c)
	addCommonFlags(cmd, c)
	return cmd
}
