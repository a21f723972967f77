package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/tools/internal/help"
)

const commandsHead = `# Commands, flags and variables

<!-- Generated from the programs' --help by "make generate". Change that, not this. -->

This is what [jobmon](#jobmon) and [jobsum](#jobsum) print for ` + "`--help`" + `, with the [variables](#variables) that they name.
`

// command is one command's help, with its flags taken out of the text.
type command struct {
	name, text string
	flags      []flag
}

type flag struct {
	usage   string // such as "-o, --output FILE"
	meaning string
}

var (
	flagHeading  = regexp.MustCompile(`^(Global )?Flags:$`)
	flagLine     = regexp.MustCompile(`^ {2,6}(-\S.*?) {2,}(.*)`)
	flagName     = regexp.MustCompile(`--[a-z-]+`)
	variableName = regexp.MustCompile(`\$([A-Z][A-Z_]+)`)
)

// commandsPage builds the programs below top, and returns the page of their help.
func commandsPage(top string) ([]byte, error) {
	bin, err := os.MkdirTemp("", "jobmon-generate")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(bin) }() // it is only a temporary directory
	build := exec.Command("go", "build", "-o", bin+"/", "./cmd/jobmon", "./cmd/jobsum")
	build.Dir = top
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, out)
	}

	page := bytes.NewBufferString(commandsHead)
	var all []command
	for _, program := range []string{"jobmon", "jobsum"} {
		pages, err := help.Pages(filepath.Join(bin, program))
		if err != nil {
			return nil, err
		}
		var commands []command
		for _, p := range pages {
			commands = append(commands, parseHelp(p))
		}
		writeProgram(page, commands)
		all = append(all, commands...)
	}
	writeVariables(page, all)
	return page.Bytes(), nil
}

func parseHelp(p help.Page) command {
	c := command{name: p.Command}
	inFlags := false
	for line := range strings.SplitSeq(p.Text, "\n") {
		match := flagLine.FindStringSubmatch(line)
		switch {
		case flagHeading.MatchString(line):
			inFlags = true
		case !inFlags:
			c.text += line + "\n"
		case match != nil:
			c.flags = append(c.flags, flag{match[1], match[2]})
		case strings.HasPrefix(line, " "):
			c.flags[len(c.flags)-1].meaning += " " + strings.TrimSpace(line)
		}
	}
	c.flags = slices.DeleteFunc(c.flags, func(f flag) bool { return f.name() == "--help" })
	return c
}

func (f flag) name() string { return flagName.FindString(f.usage) }

// writeProgram describes a flag that several commands share only once.
func writeProgram(page *bytes.Buffer, commands []command) {
	uses := map[flag]int{}
	var shared []flag
	for _, c := range commands {
		for _, f := range c.flags {
			if uses[f]++; uses[f] == 2 {
				shared = append(shared, f)
			}
		}
	}
	program, level := commands[0].name, "##"
	for _, c := range commands {
		fmt.Fprintf(page, "\n%s %s\n\n```text\n%s\n```\n", level, c.name, strings.TrimSpace(c.text))
		level = "###"
		var own []flag
		var others []string
		for _, f := range c.flags {
			if uses[f] == 1 {
				own = append(own, f)
			} else {
				others = append(others, "`"+f.name()+"`")
			}
		}
		writeFlags(page, own)
		if others != nil {
			fmt.Fprintf(page, "\n[Shared flags](#shared-flags-of-%s): %s.\n", program, strings.Join(others, ", "))
		}
	}
	fmt.Fprintf(page, "\n### Shared flags of %s\n", program)
	writeFlags(page, shared)
}

func writeFlags(page *bytes.Buffer, flags []flag) {
	if flags == nil {
		return
	}
	escape := strings.NewReplacer("|", `\|`, "*", `\*`, "$", `\$`).Replace
	page.WriteString("\n| Flag | Meaning |\n|---|---|\n")
	for _, f := range flags {
		fmt.Fprintf(page, "| `%s` | %s |\n", f.usage, escape(f.meaning))
	}
}

// writeVariables lists each variable that a flag's help names.
func writeVariables(page *bytes.Buffer, commands []command) {
	flagsOf := map[string][]string{}
	for _, c := range commands {
		program, _, _ := strings.Cut(c.name, " ")
		for _, f := range c.flags {
			for _, match := range variableName.FindAllStringSubmatch(f.meaning, -1) {
				if name := "`" + program + " " + f.name() + "`"; !slices.Contains(flagsOf[match[1]], name) {
					flagsOf[match[1]] = append(flagsOf[match[1]], name)
				}
			}
		}
	}
	page.WriteString("\n## Variables\n\nA flag overrides its variable. For a flag that takes no value, set the variable to `1`.\n\n")
	page.WriteString("| Variable | Default of |\n|---|---|\n")
	for _, variable := range slices.Sorted(maps.Keys(flagsOf)) {
		fmt.Fprintf(page, "| `%s` | %s |\n", variable, strings.Join(flagsOf[variable], ", "))
	}
}
