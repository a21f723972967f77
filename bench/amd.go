package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/tests/amd"
)

// amd runs two loggers at the same time, of which one reads the cards. The difference is all that the
// cards cost: reading them, and adding them to each sample, the log and the summary.
func (b *bench) amd() (err error) {
	root := filepath.Join(b.scratch, "amd")
	if err := errors.Join(amd.Show(root, slices.Repeat([]amd.Card{amd.MI300X()}, standInGPUs)...), os.Symlink("/proc", root+"/proc")); err != nil {
		return err
	}
	var jobs [2]*job
	for i, variable := range []string{"JOBMON_DISABLE=", "JOBMON_DISABLE=gpu"} {
		if jobs[i], err = b.launch(workload{processes: 48, cgroup: true, env: []string{"JOBMON_SYSROOT=" + root, variable}}); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, jobs[i].end()) }()
	}
	time.Sleep(warmUp)
	var cpu [2]time.Duration
	for i, j := range jobs {
		cpu[i] = procfs.CPUClock(j.logger)
	}
	time.Sleep(b.window)
	for i, j := range jobs {
		cpu[i] = procfs.CPUClock(j.logger) - cpu[i]
	}
	if with, without := jobs[0].lastSample(), jobs[1].lastSample(); len(with.GPUs) != standInGPUs || len(without.GPUs) != 0 || without.NProcs < 48 {
		return fmt.Errorf("the loggers read %d and %d GPUs, and %d processes", len(with.GPUs), len(without.GPUs), without.NProcs)
	}
	for i, name := range []string{"with the cards", "without"} {
		fmt.Printf("  %-14s CPU %.3f ms/s, peak RSS %.2f MiB\n", name, 1000*cpu[i].Seconds()/b.window.Seconds(), statusMiB(jobs[i].logger, "VmHWM:"))
	}
	cards := cpu[0] - cpu[1]
	fmt.Printf("  the cards      CPU %.3f ms/s %s\n", 1000*cards.Seconds()/b.window.Seconds(), b.verdict(cards <= cpu[1], "no more than the logger's other work"))
	return nil
}
