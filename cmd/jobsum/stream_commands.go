package main

import "github.com/spf13/cobra"

func streamCommands(*source) []*cobra.Command { return nil }
