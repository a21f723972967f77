// Calls counts, with strace, the file-system calls that would go to a metadata server: those of a
// warm server, of a search for an id, of a logger, and what a region reads at its start. It takes
// eight minutes, nearly all of them waiting for the logger, and fails if a target is missed.
//
//	go run ./bench/calls [-jobs N] [-only jobsum|region|logger]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jobmon/jobmon/tests/rig"
)

func main() {
	jobs := flag.Int("jobs", 10_000, "finished jobs in the directory")
	only := flag.String("only", "", "measure only jobsum, region or logger")
	flag.Parse()
	if err := run(*jobs, *only); err != nil {
		fmt.Fprintln(os.Stderr, "calls:", err)
		os.Exit(1)
	}
}

func run(jobs int, only string) error {
	work, err := os.MkdirTemp("", "jobmon-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	b := &bench{bin: filepath.Join(work, "bin"), jobs: jobs}
	if err := rig.Build(b.bin); err != nil {
		return err
	}
	fmt.Printf("%-58s %10s %10s\n", "", "measured", "target")
	for _, part := range []struct {
		name    string
		measure func() error
	}{{"jobsum", b.jobsum}, {"region", b.region}, {"logger", b.logger}} {
		if only == "" || only == part.name {
			b.dir = filepath.Join(work, part.name)
			if err := errors.Join(os.Mkdir(b.dir, 0o777), part.measure()); err != nil {
				return err
			}
		}
	}
	return b.missed
}

type bench struct {
	bin, dir string
	jobs     int
	missed   error
}

func (b *bench) report(what string, measured, target int) {
	fmt.Printf("%-58s %10d %10d\n", what, measured, target)
	if measured > target || measured == 0 {
		b.missed = errors.Join(b.missed, errors.New("missed the target of "+what))
	}
}
