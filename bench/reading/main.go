// Reading measures how fast jobsum reads logs, beside Python and DuckDB, and how
// its time grows with a job's nodes and hours. Run it from the top directory:
//
//	go run ./bench/reading
//
// It needs about 1 GB under $TMPDIR, python3, and duckdb if that is to be measured.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/jobmon/jobmon/tests/synth"
)

type bench struct {
	dir, jobsum, duckdb string
	runs                int
}

func main() {
	var b bench
	flag.StringVar(&b.jobsum, "jobsum", "", "the `program` to measure (default: build ./cmd/jobsum)")
	flag.StringVar(&b.duckdb, "duckdb", "duckdb", "DuckDB's `program`")
	flag.IntVar(&b.runs, "runs", 3, "runs of each reader, of which the median is given")
	flag.Parse()
	if err := b.run(); err != nil {
		fmt.Fprintln(os.Stderr, "reading:", err)
		os.Exit(1)
	}
}

func (b *bench) run() (err error) {
	if b.dir, err = os.MkdirTemp("", "jobmon-reading-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.jobsum == "" {
		b.jobsum = filepath.Join(b.dir, "jobsum")
		if err := build(b.jobsum, "./cmd/jobsum"); err != nil {
			return err
		}
	}
	fmt.Printf("%d cores; CPU is user and system time; the median of %d runs, from the page cache\n", runtime.NumCPU(), b.runs)
	return errors.Join(
		b.compare("16 nodes, 2 h at 1 s", job(16, 2*time.Hour, time.Second)),
		b.compare("1 node, 24 h at 1 s", job(1, 24*time.Hour, time.Second)),
		b.growth(),
	)
}

func build(program, pkg string) error {
	cmd := exec.Command("go", "build", "-o", program, pkg)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return cmd.Run()
}

// job is one of 48-core nodes with every default source on.
func job(nodes int, duration, interval time.Duration) synth.Job {
	return synth.Job{
		Nodes: nodes, CPUs: 48, Duration: duration, Interval: interval, Marks: synth.Phases(duration), WholeNode: true, Summaries: true,
	}
}

// files is a job on disk.
type files struct {
	dir, manifest string
	logs          []string
	mebibytes     float64
}

// write replaces the last job.
func (b *bench) write(j synth.Job) (f files, err error) {
	f.dir = filepath.Join(b.dir, "job")
	if err := os.RemoveAll(f.dir); err != nil {
		return f, err
	}
	if f.manifest, err = j.Write(f.dir); err != nil {
		return f, err
	}
	// Without the merged summary, nothing can stand in for reading the logs.
	m := j.Manifest()
	err = os.Remove(filepath.Join(f.dir, m.MergedSummary))
	for _, node := range m.Files {
		log := filepath.Join(f.dir, node.Log)
		info, statErr := os.Stat(log)
		if statErr != nil {
			return f, statErr
		}
		f.logs, f.mebibytes = append(f.logs, log), f.mebibytes+float64(info.Size())/(1<<20)
	}
	return f, err
}

// compare measures each reader on one job, and checks that they all get the same result.
func (b *bench) compare(title string, j synth.Job) error {
	f, err := b.write(j)
	if err != nil {
		return err
	}
	fmt.Printf("\n%s: %.0f MiB\n\n| Reader | CPU s | Wall s | MiB per CPU-second | Against Python | Peak RSS, MiB |\n|---|---|---|---|---|---|\n", title, f.mebibytes)
	var python, duck result
	for _, r := range []reader{pythonLoop(f), duckDB(b.duckdb, f), jobsum(b.jobsum, f)} {
		got, err := r.measure(b.runs)
		if errors.Is(err, exec.ErrNotFound) && python.cpu > 0 {
			fmt.Printf("| %s | not installed | | | | |\n", r.name)
			continue
		}
		if python = cmp.Or(python, got); err == nil && got.found != python.found {
			err = fmt.Errorf("%s found %+v, and Python %+v", r.name, got.found, python.found)
		}
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.2f | %.2f | %.0f | %.1f | %.0f |\n", r.name, got.cpu, got.wall, f.mebibytes/got.cpu, python.cpu/got.cpu, got.peakMiB)
		if r.command[0] == b.duckdb {
			duck = got
		} else if duck.cpu > 0 {
			fmt.Printf("\njobsum reads %.2f times as much as DuckDB for each CPU-second; the aim is 1.5\n", duck.cpu/got.cpu)
		}
	}
	return nil
}

func (b *bench) growth() error {
	fmt.Print("\njobsum as a job grows, at 5 s, under 1,024 descriptors\n\n")
	fmt.Print("| Nodes | Length | MiB | CPU s | Wall s | MiB per CPU-second | Peak RSS, MiB |\n|---|---|---|---|---|---|---|\n")
	const interval = 5 * time.Second
	for _, j := range []synth.Job{
		job(100, 15*time.Minute, interval), job(1000, 15*time.Minute, interval),
		job(4, 5*time.Hour, interval), job(4, 50*time.Hour, interval),
		job(10_000, time.Minute, interval),
	} {
		f, err := b.write(j)
		if err != nil {
			return err
		}
		got, err := jobsum(b.jobsum, f).measure(b.runs)
		if want := j.Nodes * int(j.Duration/interval); err == nil && got.found.Samples < want { // a mark takes one more
			err = fmt.Errorf("jobsum found %d samples of %d", got.found.Samples, want)
		}
		if err != nil {
			return err
		}
		fmt.Printf("| %d | %v | %.0f | %.2f | %.2f | %.0f | %.0f |\n", j.Nodes, j.Duration, f.mebibytes, got.cpu, got.wall, f.mebibytes/got.cpu, got.peakMiB)
	}
	return nil
}
