package main

import "github.com/spf13/cobra"

func streamCommands(source *source) []*cobra.Command {
	return []*cobra.Command{tailCommand(source), serveCommand(source)}
}
