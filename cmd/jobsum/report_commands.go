package main

import "github.com/spf13/cobra"

func reportCommands(*source) []*cobra.Command { return nil }
