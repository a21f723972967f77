// Bench measures what jobmon costs on this machine's kernel, and compares it with similar tools.
// docs/performance.md has the method and the results.
//
// Usage, from the top of the repository:
//
//	go run ./bench [-bin DIR] [-against DIR] [-window D] [-restless] [PART...]
//
// With no PART it runs them all. It exits 1 if a target is missed.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

type part struct {
	name, about string
	run         func(*bench) error
}

func parts() []part {
	return []part{
		{"logger", "CPU and memory at 1 Hz with --disable profile, beside pidstat", (*bench).logger},
		{"against", "the same beside another build, such as a release", (*bench).against},
		{"profile", "the same while it profiles, and the growth of the log", (*bench).profileLogger},
		{"slowdown", "what profiling costs the job, and perf record beside it", (*bench).profileJob},
		{"probe", "the probe with 8 stand-in GPUs, beside the logger", (*bench).probe},
		{"amd", "a logger that reads 8 stand-in AMD cards, beside one that does not", (*bench).amd},
		{"start", "what jobmon run adds to a command", (*bench).start},
		{"descriptors", "5,000 processes under a limit of 1,024 descriptors", (*bench).descriptors},
		{"endurance", "memory over a million samples", (*bench).endurance},
	}
}

// bench is what the parts share.
type bench struct {
	self, jobmon string
	other        string // another build's jobmon, or ""
	scratch      string
	window       time.Duration
	restless     bool
	// enduranceOutput measures no time, so it can run while the loggers warm up. It is nil if that part was not chosen.
	enduranceOutput func() ([]byte, error)
	missed          int
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if len(os.Args) > 1 && children()[os.Args[1]] != nil {
		if err := children()[os.Args[1]](os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	bin := flag.String("bin", "", "take jobmon from `DIR`, in place of building it")
	against := flag.String("against", "", "compare the logger with that of the jobmon in `DIR`")
	window := flag.Duration("window", 30*time.Second, "how long each logger is measured; 30s includes each periodic task once")
	restless := flag.Bool("restless", false, "measure processes that run between samples, in place of sleeping ones")
	flag.Usage = usage
	flag.Parse()
	if *window < time.Second || *window%time.Second != 0 {
		log.Print("-window takes a whole number of seconds, such as 60s")
		os.Exit(2)
	}
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(parts(), func(p part) bool { return p.name == name }) {
			log.Printf("there is no part %q", name)
			usage()
			os.Exit(2)
		}
	}
	b := &bench{window: *window, restless: *restless}
	if *against != "" {
		b.other, _ = filepath.Abs(filepath.Join(*against, "jobmon")) // with no working directory, the part finds none
	}
	if err := run(b, *bin, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

// children are the roles in which this program starts itself.
func children() map[string]func(args []string) error {
	return map[string]func([]string) error{"as-job": asJob, "as-worker": asWorker, "as-logger": asLogger}
}

func usage() {
	fmt.Fprintln(os.Stderr, "Usage: go run ./bench [flags] [PART...]")
	for _, p := range parts() {
		fmt.Fprintf(os.Stderr, "  %-12s %s\n", p.name, p.about)
	}
	flag.PrintDefaults()
}

func run(b *bench, bin string, chosen []string) (err error) {
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "jobmon-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	if bin == "" {
		bin = b.scratch
		build := exec.Command("go", "build", "-ldflags", "-s -w", "-o", bin+"/", "./cmd/jobmon")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("go build: %w; run this from the top of the repository", err)
		}
	}
	if b.jobmon, err = filepath.Abs(filepath.Join(bin, "jobmon")); err != nil {
		return err
	}
	if len(chosen) == 0 || slices.Contains(chosen, "endurance") {
		b.enduranceOutput = sync.OnceValues(b.runEndurance)
	}
	for _, p := range parts() {
		if len(chosen) == 0 || slices.Contains(chosen, p.name) {
			fmt.Printf("\n%s: %s\n", p.name, p.about)
			if err := p.run(b); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	if b.missed > 0 {
		return fmt.Errorf("targets missed: %d", b.missed)
	}
	return nil
}

// verdict says whether a target was met, and counts it if it was missed.
func (b *bench) verdict(met bool, target string) string {
	if met {
		return "(" + target + ": met)"
	}
	b.missed++
	return "(" + target + ": MISSED)"
}
