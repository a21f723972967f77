package main

import "github.com/spf13/cobra"

func historyCommands(source *source) []*cobra.Command {
	return []*cobra.Command{lsCommand(source), usageCommand(source), exportCommand(source), packCommand(source)}
}
