package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/tests/synth"
)

const (
	rounds       = 7
	users        = 20
	maxTimesPeer = 3
	maxMemory    = 100 << 20
	// advise is held to usage's time.
	maxAdviseTimesUsage = 1.5
)

// writeJobs makes a directory for each user. Of ten jobs one has four nodes,
// one two, and one four GPUs. No log is read, so they have only the samples that advise needs to trust a run.
func writeJobs(dir string, count int) error {
	numbers := func(yield func(int) bool) {
		for i := range count {
			if !yield(i) {
				return
			}
		}
	}
	for err := range parallel.Map(numbers, 4, func(i int) error {
		user := fmt.Sprintf("user%02d", i/10%users)
		job := synth.Job{
			JobID: strconv.Itoa(100_000 + i), UserID: user, Project: fmt.Sprint("p", i%7), Queue: "normal", JobName: fmt.Sprint("run", i%50),
			Nodes: []int{4, 2, 1, 1, 1, 1, 1, 1, 1, 1}[i%10], CPUs: 12, Start: synth.DefaultStart().Add(time.Duration(i) * time.Minute),
			Duration: time.Hour, Interval: 6 * time.Minute, Seed: uint64(i), WholeNode: true, Summaries: true,
		}
		if i%10 == 9 {
			job.GPUs, job.CPUs, job.Queue = 4, 48, "gpuvolta"
		}
		_, err := job.Write(filepath.Join(dir, user))
		return err
	}) {
		if err != nil {
			return err
		}
	}
	return nil
}

// readSummaries is the peer. It lists the directories and reads each merged
// summary whole, on all cores, and parses nothing.
func readSummaries(dir string) error {
	var paths []string
	err := filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		if strings.HasSuffix(path, ".summary.json") && !strings.HasSuffix(path, ".log.summary.json") {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		return err
	}
	var size atomic.Int64
	for err := range parallel.Map(slices.Chunk(paths, 256), 4, func(some []string) error {
		for _, path := range some {
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			size.Add(int64(len(text)))
		}
		return nil
	}) {
		if err != nil {
			return err
		}
	}
	fmt.Printf("%d summaries of %.1f MiB", len(paths), float64(size.Load())/(1<<20))
	return nil
}

// command is a program to measure, and what its runs took.
type command struct {
	name      string
	argv      []string
	wall, cpu []time.Duration
	peak      int64
	output    []byte
}

func (c *command) run() (err error) {
	cmd := exec.Command(c.argv[0], c.argv[1:]...)
	cmd.Stderr = os.Stderr
	began := time.Now()
	if c.output, err = cmd.Output(); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	state := cmd.ProcessState
	c.wall, c.cpu = append(c.wall, time.Since(began)), append(c.cpu, state.UserTime()+state.SystemTime())
	c.peak = max(c.peak, state.SysUsage().(*syscall.Rusage).Maxrss<<10)
	return nil
}

// median leaves out the first run, which warms the cache.
func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times[1:]))[len(times[1:])/2].Seconds()
}

// writeJobsOnce leaves a directory that is there as it is.
func writeJobsOnce(dir string, jobs int) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	defer syscall.Sync()
	return (&command{name: "writing jobs", argv: []string{self, "-write", dir, "-jobs", strconv.Itoa(jobs)}}).run()
}

func measureUsage(bin, dir string, jobs int) error {
	self, err := os.Executable()
	if err = errors.Join(err, writeJobsOnce(dir, jobs)); err != nil {
		return err
	}
	jobsum := filepath.Join(bin, "jobsum")
	peer := &command{name: "peer: list and read, all cores", argv: []string{self, "-read", dir}}
	usage := &command{name: "jobsum usage --rates nci-gadi", argv: []string{jobsum, "usage", dir, "--rates", "nci-gadi", "--json"}}
	advise := &command{name: "jobsum advise --rates nci-gadi", argv: []string{jobsum, "advise", dir, "--rates", "nci-gadi", "--json"}}
	all := []*command{
		peer, {name: "find | xargs cat", argv: []string{"sh", "-c", `find "$0" -name '*.summary.json' ! -name '*.log.summary.json' -print0 | xargs -0 cat >/dev/null`, dir}},
		usage, advise, {name: "jobsum ls --sort waste --limit 10", argv: []string{jobsum, "ls", dir, "--rates", "nci-gadi", "--sort", "waste", "--limit", "10"}},
	}
	for range rounds + 1 {
		for _, c := range all {
			if err := c.run(); err != nil {
				return err
			}
		}
	}
	if err := checkAllPriced(usage.output, jobs); err != nil {
		return err
	}
	fmt.Printf("\n%s, in the page cache; medians of %d runs\n%-36s %8s %8s %9s %16s\n", peer.output, rounds, "", "wall", "CPU", "peak RSS", "x peer wall, CPU")
	for _, c := range all {
		fmt.Printf("%-36s %6.2f s %6.2f s %5d MiB %10.2f %5.2f\n", c.name, median(c.wall), median(c.cpu), c.peak>>20,
			median(c.wall)/median(peer.wall), median(c.cpu)/median(peer.cpu))
	}
	fmt.Printf("advise takes %.2f times usage's wall time, and %.2f times its CPU time\n", median(advise.wall)/median(usage.wall), median(advise.cpu)/median(usage.cpu))
	if err := checkAllAdvised(advise.output, jobs); err != nil {
		return err
	}
	if median(advise.wall) > maxAdviseTimesUsage*median(usage.wall) {
		return fmt.Errorf("advise missed its target of %v times usage's time", maxAdviseTimesUsage)
	}
	if median(usage.wall) >= maxTimesPeer*median(peer.wall) || usage.peak >= maxMemory {
		return fmt.Errorf("usage missed its target of under %d times the peer's time, in under %d MiB", maxTimesPeer, maxMemory>>20)
	}
	return nil
}

func checkAllAdvised(output []byte, jobs int) error {
	var kinds []struct{ Runs int }
	err := json.Unmarshal(output, &kinds)
	for _, kind := range kinds {
		jobs -= kind.Runs
	}
	if err == nil && jobs != 0 {
		return fmt.Errorf("advise left out %d jobs", jobs)
	}
	return err
}

func checkAllPriced(output []byte, jobs int) error {
	var rows []struct {
		Jobs        int `json:"jobs"`
		WithoutCost int `json:"jobs_without_cost"`
	}
	err := json.Unmarshal(output, &rows)
	priced := 0
	for _, row := range rows {
		priced += row.Jobs - row.WithoutCost
	}
	if err == nil && priced != jobs {
		return fmt.Errorf("usage priced %d jobs of %d", priced, jobs)
	}
	return err
}
