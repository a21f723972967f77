package main

import "github.com/spf13/cobra"

func reportCommands(source *source) []*cobra.Command { return []*cobra.Command{reportCommand(source)} }
