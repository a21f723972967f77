// Package help collects what a built program prints for --help, so that the
// manual pages and the reference cannot differ from it.
package help

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Page is the help of one command.
type Page struct {
	Command string // such as "jobmon run"
	Text    string
}

// Pages returns the help of the program at path, and then of each of its commands.
func Pages(path string) ([]Page, error) {
	// Shell completion lists the commands, each with a tab and its purpose.
	listing, err := Output(path, "__complete", "")
	if err != nil {
		return nil, err
	}
	commands := [][]string{nil}
	for line := range strings.Lines(listing) {
		if command, _, listed := strings.Cut(line, "\t"); listed && command != "help" {
			commands = append(commands, []string{command})
		}
	}
	var pages []Page
	for _, args := range commands {
		text, err := Output(path, append(args, "--help")...)
		if err != nil {
			return nil, err
		}
		pages = append(pages, Page{strings.Join(append([]string{filepath.Base(path)}, args...), " "), text})
	}
	return pages, nil
}

// Output runs the program at path and returns what it prints. The environment
// is empty, so that the builder's settings do not appear as defaults.
func Output(path string, args ...string) (string, error) {
	cmd := exec.Command(path, args...)
	cmd.Env = []string{}
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return string(text), nil
}
