// Jobmon measures a batch job on each of its nodes, and writes logs that jobsum
// and dashboards read. See "jobmon --help".
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/agent/client"
	"github.com/jobmon/jobmon/internal/agent/daemon"
	"github.com/jobmon/jobmon/internal/agent/wrap"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
)

func main() {
	env := os.Environ()
	wrap.Main(func() int { return execute(env, os.Args[1:]) }, func() int { return client.Resume(env) })
}

func execute(env, args []string) int {
	// This is how one jobmon process starts another. It needs no commands or flags, which a logger would hold for days.
	if len(args) != 3 || args[0] != "node" || args[1] != "--plan" {
		return cli.Execute(newRoot(env), args)
	}
	// A logger with problems ends well, since a step that fails would show in the job's derived exit code.
	if err := daemon.RunEncoded(args[2], env); err != nil && !errors.Is(err, daemon.ErrReported) {
		fmt.Fprintln(os.Stderr, "jobmon:", human.Text(err.Error()))
		return cli.Misuse
	}
	return 0
}

func newRoot(env []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "jobmon",
		Short: "Measure a batch job on every node",
		Long: `jobmon samples a Slurm or PBS job's cgroup on every node. It writes one log for
each node and a manifest that lists them, which jobsum reads. Outside a scheduler
it measures a command's process tree.

If monitoring fails, jobmon prints a warning and the job goes on; see --strict.`,
		Example: `  jobmon run -- srun ./model         measure all nodes while a command runs
  jobmon start; ./model; jobmon stop measure a region of a script
  jobmon mark solve                  name the phase that begins now
  jobsum                             show the newest job`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 { // after --; help and success would pass for the job's own
				return errors.New("write jobmon run -- COMMAND")
			}
			return cmd.Help()
		},
		DisableFlagsInUseLine: true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"In a job:", []*cobra.Command{runCommand(env), startCommand(env), stopCommand(env), markCommand(env), shellCommand(), checkCommand(env)}},
		{"From a login node:", []*cobra.Command{attachCommand(env)}},
		{"For a site:", []*cobra.Command{prologCommand(env), epilogCommand(env), nodeCommand(env)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}
