package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/jobmon/jobmon/tests/synth"
)

const (
	maxTimesUsage = 1.5
	arrayID       = "500000"
	arrayTasks    = 10_000
	listRounds    = 3
)

func writeArray(dir string) error {
	for i := range arrayTasks {
		task := synth.Job{
			JobID: strconv.Itoa(500_000 + i), ArrayJobID: arrayID, ArrayIndex: &i, CPUs: 12,
			Duration: time.Hour, Interval: 6 * time.Minute, Seed: uint64(i), WholeNode: true, Summaries: true,
		}
		if _, err := task.Write(dir); err != nil {
			return err
		}
	}
	return nil
}

// measureLists holds ls, and the view of a large array, to the cost of usage over the same jobs.
func measureLists(bin, dir string, jobs int) error {
	self, err := os.Executable()
	array := filepath.Join(dir, ".array") // hidden from the other measurements
	if err = errors.Join(err, writeJobsOnce(dir, jobs)); err != nil {
		return err
	}
	if _, err := os.Stat(array); err != nil {
		if err := (&command{name: "writing an array", argv: []string{self, "-write-array", array}}).run(); err != nil {
			return err
		}
	}
	jobsum := func(name string, args ...string) *command {
		return &command{name: name, argv: append([]string{"sh", "-c", `exec "$@" --rates nci-gadi >/dev/null`, "sh", filepath.Join(bin, "jobsum")}, args...)}
	}
	fmt.Printf("\nMedians of %d runs\n%-36s %8s %9s %18s\n", listRounds, "", "CPU", "peak RSS", "x usage CPU, RSS")
	for _, all := range [][]*command{
		{jobsum(fmt.Sprintf("usage of %d jobs", jobs), "usage", dir), jobsum("ls", "ls", dir), jobsum("ls --json", "ls", dir, "--json")},
		{jobsum(fmt.Sprintf("usage of %d tasks", arrayTasks), "usage", array), jobsum("ls", "ls", array), jobsum("show of their array", "show", "--dir", array, arrayID)},
	} {
		for range listRounds + 1 {
			for _, c := range all {
				if err := c.run(); err != nil {
					return err
				}
			}
		}
		for _, c := range all {
			cpu, memory := median(c.cpu)/median(all[0].cpu), float64(c.peak)/float64(all[0].peak)
			fmt.Printf("%-36s %6.2f s %5d MiB %12.2f %5.2f\n", c.name, median(c.cpu), c.peak>>20, cpu, memory)
			if max(cpu, memory) > maxTimesUsage {
				err = errors.Join(err, fmt.Errorf("%s missed its target of %v times usage", c.name, maxTimesUsage))
			}
		}
	}
	return err
}
