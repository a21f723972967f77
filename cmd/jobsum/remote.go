package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/job/bucket"
	"github.com/jobmon/jobmon/internal/job/locate"
)

// checkRemotePaths refuses to write in object storage, before any request is made.
func checkRemotePaths(cmd *cobra.Command, args []string, dir string) error {
	var output string
	if flag := cmd.Flags().Lookup("output"); flag != nil {
		output = flag.Value.String()
	}
	for _, path := range append([]string{dir, output}, args...) {
		if err := locate.CheckPath(path); err != nil {
			return err
		}
	}
	if bucket.Is(output) {
		return fmt.Errorf("-o %s: jobsum does not write in object storage; write a local file, and copy it up", output)
	}
	if cmd.Name() != "merge" && cmd.Name() != "pack" {
		return nil
	}
	if len(args) > 0 {
		if _, err := os.Stat(args[0]); err == nil || bucket.Is(args[0]) { // and not an id, to be looked for in dir
			dir = args[0]
		}
	}
	if bucket.Is(dir) {
		return fmt.Errorf("%s: jobsum does not write in object storage; %s the job on a file system, and copy it up", dir, cmd.Name())
	}
	return nil
}
