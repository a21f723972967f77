package main

import "github.com/spf13/cobra"

func historyCommands(*source) []*cobra.Command { return nil }
