package main

import "github.com/spf13/cobra"

func explainingCommands(source *source) []*cobra.Command {
	return []*cobra.Command{compareCommand(source)}
}
