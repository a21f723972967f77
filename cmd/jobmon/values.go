package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/logger"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

func sourceNames() []string {
	return slices.Concat(sampler.Names(), []string{sampler.DisableScripts, schema.SourceSteps}, probe.Names(), []string{schema.SourceWaits, schema.SourceScheduler})
}

// sourceList formats the names for a flag's help.
func sourceList() string {
	var lines []string
	for names := range slices.Chunk(sourceNames(), 6) {
		lines = append(lines, strings.Join(names, ", "))
	}
	return strings.Join(lines, ",\n")
}

func disable(s *config.Settings) func(string) error {
	return func(list string) (err error) {
		for name := range strings.FieldsFuncSeq(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' }) {
			if slices.Contains(sourceNames(), name) {
				s.Disabled = append(s.Disabled, name)
			} else {
				err = fmt.Errorf("%s is not one of %s", name, strings.Join(sourceNames(), ", "))
			}
		}
		return err
	}
}

// output takes a log's whole path. Its directory stands even if its name cannot.
func output(s *config.Settings) func(string) error {
	return func(template string) error {
		dir, name := filepath.Split(template)
		if err := set(&s.Dir, parseDir)(cmp.Or(dir, ".")); err != nil {
			return err
		}
		if name != "" && !strings.Contains(name, "{jobid}") {
			return errors.New("without {jobid} in its name, jobs would share a log")
		}
		err := config.CheckDir(strings.ReplaceAll(name, "{host}", ""))
		if err == nil && name != "psutil_{jobid}_{host}.log" {
			s.LogName = name
		}
		return err
	}
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, errors.New("write true or false")
}

func parsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	text, err := cli.AtHome(text)
	if err != nil {
		return "", err
	}
	return filepath.Abs(text)
}

func parseDir(text string) (string, error) {
	if err := config.CheckDir(text); err != nil {
		return "", err
	}
	return parsePath(text)
}

func parseInterval(text string) (time.Duration, error) {
	if text == "auto" {
		return 0, nil
	}
	d, err := human.ParseInterval(text)
	if err == nil && d < logger.MinInterval {
		err = fmt.Errorf("the shortest is %v", logger.MinInterval)
	}
	return d, err
}

// parsePeriod also takes 0, for never.
func parsePeriod(text string) (time.Duration, error) {
	if d, err := human.ParseInterval(text); err != nil || d == 0 {
		return 0, err
	}
	return parseInterval(text)
}

func countFrom(least int) func(string) (*int, error) {
	return func(text string) (*int, error) {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil || int(n) < least {
			return nil, fmt.Errorf("write a whole number from %d", least)
		}
		return new(int(n)), nil
	}
}

func parseSize(text string) (*uint64, error) {
	bytes, err := human.ParseSize(text)
	return &bytes, err
}

func parseWalltime(text string) (*uint64, error) {
	d, err := human.ParseWalltime(text)
	return new(uint64(d.Seconds())), err
}
