package main

import "github.com/spf13/cobra"

func explainingCommands(*source) []*cobra.Command { return nil }
