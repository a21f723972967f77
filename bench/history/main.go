// History measures jobsum over many jobs: usage beside a program that only
// reads the same summaries, ls, advise and the server's pages beside usage, and how much smaller
// pack makes real logs. It takes about three minutes and 1.5 GB in $TMPDIR, and fails if a
// target is missed.
//
//	go run ./bench/history [-jobs N] [-keep DIR]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/jobmon/jobmon/tests/rig"
)

func main() {
	jobs := flag.Int("jobs", 20_000, "finished jobs to add up")
	keep := flag.String("keep", "", "keep the jobs in `DIR`, and use those that are there")
	only := flag.String("only", "", "measure only usage, lists, pages or pack")
	// A child starts with its parent's peak RSS, so whatever needs memory is a child too.
	write, read := flag.String("write", "", "only write the jobs in `DIR`"), flag.String("read", "", "only be the peer on `DIR`")
	array := flag.String("write-array", "", "only write an array in `DIR`")
	flag.Parse()
	var err error
	switch {
	case *write != "":
		err = writeJobs(*write, *jobs)
	case *array != "":
		err = writeArray(*array)
	case *read != "":
		err = readSummaries(*read)
	default:
		err = run(*jobs, *keep, *only)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "history:", err)
		os.Exit(1)
	}
}

func run(jobs int, keep, only string) error {
	work, err := os.MkdirTemp("", "jobmon-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	bin := filepath.Join(work, "bin")
	if err := rig.Build(bin); err != nil {
		return err
	}
	if keep == "" {
		keep = filepath.Join(work, "jobs")
	}
	fmt.Printf("%d CPUs, %s\n", runtime.NumCPU(), runtime.Version())
	var usageErr, listsErr, pagesErr, packErr error
	if only == "" || only == "usage" {
		usageErr = measureUsage(bin, keep, jobs)
	}
	if only == "" || only == "lists" {
		listsErr = measureLists(bin, keep, jobs)
	}
	if only == "" || only == "pages" {
		pagesErr = measurePages(bin, keep, jobs)
	}
	if only == "" || only == "pack" {
		packErr = measurePack(bin, filepath.Join(work, "real"))
	}
	return errors.Join(usageErr, listsErr, pagesErr, packErr)
}
