// Jobsum says what a job used, from the files that jobmon or logger-rs wrote.
// See "jobsum --help".
package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
)

const aboutJOB = `JOB is a manifest or any other file of the job, a directory (its newest job), or
a job id to look up in --dir, and then below it. With no JOB, the newest job in
--dir. Logs may be compressed as .zst or .gz. If they hold several jobs with one
id, JOB@1 is the oldest. A path that is only read may be s3://BUCKET/PREFIX.`

func main() { os.Exit(cli.Execute(newRoot(os.Getenv), os.Args[1:])) }

func newRoot(getenv func(string) string) *cobra.Command {
	source := &source{user: cmp.Or(getenv("USER"), getenv("LOGNAME"))}
	root := showCommand(source)
	root.Use, root.Short = "jobsum [JOB]", "Say what a job used"
	root.Long = "jobsum says what a job used, from the files that jobmon or logger-rs wrote.\nWith no command it shows the job.\n\n" + aboutJOB
	root.Example = `  jobsum                        the newest job here
  jobsum 1234 --dir /scratch/me a job by its id
  jobsum show --json 1234       the merged summary, for programs
  jobsum 1234 --rates nci-gadi  with its cost
  jobsum report 1234            as a web page
  jobsum ls /scratch/me         every job below a directory
  jobsum merge 1234             write the merged summary of a killed job`

	addSettings(root, source, getenv)
	root.AddCommand(
		showCommand(source), mergeCommand(source), reportCommand(source), compareCommand(source), tailCommand(source),
		serveCommand(source), lsCommand(source), usageCommand(source), adviseCommand(source), exportCommand(source), packCommand(source),
	)
	return root
}
