package main

import (
	"errors"
	"os"
	"strings"
	"unsafe"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/agent/wrap"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
)

// secret marks a flag whose value is never repeated, as it may hold a password.
const secret = "secret"

func addEndpoints(cmd *cobra.Command, e *wire.Endpoints) {
	flags := cmd.Flags()
	flags.Func("scrape", "also log the application's Prometheus endpoint at `URL`, every 5 s", set(&e.Scrape, parseEndpoint))
	flags.Func("scrape-match", "log only the metrics called `PATTERN,...`, in which * is any text", match(&e.ScrapeMatch))
	flags.Func("dcgm-exporter", "for GPUs older than Hopper, take the activity metrics from the node's\ndcgm-exporter at `URL`", set(&e.DCGM, parseEndpoint))
	addVariables(cmd, "dcgm-exporter")
	for _, name := range []string{"scrape", "dcgm-exporter"} {
		_ = flags.SetAnnotation(name, secret, nil) // it fails only for a flag that does not exist
	}
}

func parseEndpoint(text string) (wire.Endpoint, error) {
	endpoint, err := wire.ParseEndpoint(strings.Clone(text))
	if err != nil || endpoint.HasSecret() {
		hideFromPS(text)
	}
	return endpoint, err
}

// hideFromPS overwrites text if it is part of this process's arguments. Go's
// os.Args are the kernel's own copy, which every user can read in /proc.
func hideFromPS(text string) {
	end := func(s string) *byte { return unsafe.StringData(s[len(s)-1:]) }
	for _, argument := range os.Args {
		if text != "" && len(argument) >= len(text) && end(argument) == end(text) {
			wrap.HideArgument(unsafe.Slice(unsafe.StringData(text), len(text)))
		}
	}
}

func match(patterns *[]string) func(string) error {
	return func(list string) error {
		if strings.ContainsAny(list, `?[]\^$|(){}+`) || strings.Contains(list, ".*") {
			return errors.New("only * is special in a name, as in vllm:*")
		}
		*patterns = append(*patterns, strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })...)
		return nil
	}
}
