package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jobmon/jobmon/internal/agent/client"
	"github.com/jobmon/jobmon/internal/agent/wrap"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
)

// newClient gives cmd a client, and makes cmd parse its own flags. A parser that
// stops at a typo would cost a job its two days in the queue; this one warns,
// and goes on with the rest. act is given the arguments that are not flags.
func newClient(cmd *cobra.Command, env []string, syntax syntax, act func(c *client.Client, args []string) error) *client.Client {
	c := &client.Client{Env: env, Stderr: os.Stderr}
	cmd.DisableFlagParsing, cmd.DisableFlagsInUseLine = true, true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a warning that no one reads must not be fatal
		p := parser{flags: cmd.Flags(), syntax: syntax, rest: args}
		if p.parse(); p.help {
			return cmd.Help()
		}
		p.readVariables(c)
		for _, problem := range p.problems {
			if c.Strict || syntax.alwaysStrict {
				return errors.New(problem)
			}
			c.Warn("%s; ignoring it", problem)
		}
		return act(c, p.arguments)
	}
	return c
}

// noArguments adapts a command that takes only flags.
func noArguments(act func(c *client.Client) int) func(*client.Client, []string) error {
	return func(c *client.Client, args []string) error {
		if len(args) > 0 && c.Strict {
			return fmt.Errorf("unexpected argument %q", args[0])
		}
		if len(args) > 0 {
			c.Warn("unexpected argument %q; ignoring it and what follows", args[0])
		}
		return cli.Exit(act(c))
	}
}

// syntax is what sets a command's arguments apart.
type syntax struct {
	wrapsCommand bool // they are a command line
	interspersed bool // flags may follow them
	takesJobID   bool // the first is a PBS job's id
	alwaysStrict bool // no job is at stake, so a mistake is an error
}

type parser struct {
	flags *pflag.FlagSet
	syntax

	rest      []string
	arguments []string
	problems  []string
	help      bool
}

func (p *parser) parse() {
	for first, strayed := true, false; len(p.rest) > 0; first = false {
		word := p.rest[0]
		switch {
		case word == "--":
			p.arguments, p.rest = append(p.arguments, p.rest[1:]...), nil
		case word == "--help" || word == "-h":
			p.help, p.rest = true, nil
		case len(word) > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9'):
			p.parseFlag(p.next())
		case p.interspersed:
			p.arguments = append(p.arguments, p.next())
		case p.wrapsCommand && !first && (strayed || p.nextIsStray()):
			strayed = true
			p.problemf("unexpected argument %q before --", p.next())
		default:
			p.arguments, p.rest = p.rest, nil
		}
	}
}

func (p *parser) parseFlag(word string) {
	spelled, value, hasValue := strings.Cut(word, "=")
	flag := p.flags.Lookup(strings.TrimPrefix(spelled, "--"))
	switch {
	case flag == nil:
		if !hasValue && p.nextIsStrayValue() {
			p.next()
		}
		p.problemf("unknown flag %s%s", spelled, p.suggestion(spelled))
	case hasValue:
		p.set(flag, spelled, value)
	case flag.NoOptDefVal != "" && p.nextIsSwitchValue():
		p.set(flag, spelled, p.next())
	case flag.NoOptDefVal != "":
		p.set(flag, spelled, flag.NoOptDefVal)
	case len(p.rest) == 0 || strings.HasPrefix(p.rest[0], "--"):
		p.problemf("%s needs a value", spelled)
	default:
		p.set(flag, spelled, p.next())
	}
}

// nextIsStray tells the rest of an unquoted value from a command that has a "--" of its own.
func (p *parser) nextIsStray() bool {
	end := slices.Index(p.rest, "--")
	isOption := func(word string) bool { return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") }
	return end > 0 && !isProgram(p.rest[0]) && !slices.ContainsFunc(p.rest[:end], isOption)
}

// nextIsSwitchValue is for "--quiet true -- CMD", where true is also a program.
func (p *parser) nextIsSwitchValue() bool {
	if len(p.rest) == 0 || p.interspersed {
		return false
	}
	_, err := parseSwitch(p.rest[0])
	return err == nil && (!p.wrapsCommand || slices.Contains(p.rest, "--"))
}

// nextIsStrayValue guesses whether the word after an unknown flag is its value.
func (p *parser) nextIsStrayValue() bool {
	switch {
	case len(p.rest) == 0 || strings.HasPrefix(p.rest[0], "-"):
		return false
	case p.takesJobID && isPBSJobID(p.rest[0]):
		return false
	case p.wrapsCommand:
		return len(p.rest) > 1 && (strings.HasPrefix(p.rest[1], "--") && slices.Contains(p.rest, "--") || !isProgram(p.rest[0]))
	}
	return !p.interspersed || len(p.arguments) > 0 || len(p.rest) > 1
}

func isPBSJobID(word string) bool {
	number, server, _ := strings.Cut(word, ".")
	return strings.Trim(number, "0123456789[]") == "" && strings.Trim(server, "0123456789") != ""
}

func isProgram(word string) bool {
	path, err := wrap.Find(word)
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// suggestion names the flag that an unknown one is a misspelling or an abbreviation of.
func (p *parser) suggestion(spelled string) string {
	spelled = strings.TrimLeft(spelled, "-")
	var names []string
	p.flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	name := human.Closest(spelled, names)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, spelled) }); name == "" && i >= 0 && len(spelled) > 1 {
		name = names[i]
	}
	if name == "" {
		return ""
	}
	return " (did you mean --" + name + "?)"
}

func (p *parser) set(flag *pflag.Flag, spelled, value string) {
	_, isSecret := flag.Annotations[secret]
	switch err := flag.Value.Set(value); {
	case err == nil:
		flag.Changed = true
	case isSecret:
		p.problemf("%s: %v", spelled, err)
	default:
		p.problemf("%s %q: %v", spelled, value, err)
	}
}

// readVariables sets each flag that was not given from its environment variable.
func (p *parser) readVariables(c *client.Client) {
	p.flags.VisitAll(func(flag *pflag.Flag) {
		_, hasVariable := flag.Annotations[fromEnv]
		if value := c.Env.Get(variableOf(flag.Name)); hasVariable && !flag.Changed && !flag.Hidden && value != "" {
			p.set(flag, variableOf(flag.Name), value)
		}
	})
}

func (p *parser) next() string {
	word := p.rest[0]
	p.rest = p.rest[1:]
	return word
}

func (p *parser) problemf(format string, args ...any) {
	p.problems = append(p.problems, fmt.Sprintf(format, args...))
}
