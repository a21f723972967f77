package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/tests/nvml"
)

// probeTargetMiB is the most memory that a probe may use while it reads GPUs.
const probeTargetMiB = 15

const standInGPUs = 8

// probe runs a job with GPUs and one without at the same time.
func (b *bench) probe() (err error) {
	env, err := b.prepareGPUs()
	if err != nil {
		return err
	}
	var jobs []*job
	defer func() {
		for _, j := range jobs {
			err = errors.Join(err, j.end())
		}
	}()
	for _, w := range []workload{{processes: 48, cgroup: true, env: env}, {processes: 48, cgroup: true}} {
		j, err := b.launch(w)
		if err != nil {
			return err
		}
		jobs = append(jobs, j)
	}
	time.Sleep(warmUp)
	children, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", jobs[0].logger))
	var pid int
	for _, path := range children {
		text, _ := os.ReadFile(path) // a thread with none has an empty list
		if child, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			pid = child
		}
	}
	pids := []int{pid, jobs[0].logger, jobs[1].logger}
	cpu, logged := make([]time.Duration, len(pids)), len(jobs[0].log())
	for i, pid := range pids {
		cpu[i] = procfs.CPUClock(pid)
	}
	time.Sleep(b.window)
	if gpus := jobs[0].lastSample().GPUs; pid == 0 || len(gpus) != standInGPUs || gpus[0].SMActivePct == nil {
		return fmt.Errorf("the probe did not read the stand-in's GPUs: the log has %d", len(gpus))
	}
	for i, name := range []string{"the probe", "its logger", "a logger with no GPU"} {
		cpu[i] = procfs.CPUClock(pids[i]) - cpu[i]
		fmt.Printf("  %-21s CPU %.3f ms/s, peak RSS %.2f MiB, of which %.2f is its own\n",
			name, 1000*cpu[i].Seconds()/b.window.Seconds(), statusMiB(pids[i], "VmHWM:"), statusMiB(pids[i], "RssAnon:"))
	}
	fmt.Println("  CPU     ", b.verdict(cpu[0] <= cpu[1], "no more than its logger's"))
	fmt.Println("  peak RSS", b.verdict(statusMiB(pids[0], "VmHWM:") <= probeTargetMiB, fmt.Sprint("at most ", probeTargetMiB, " MiB")))
	fmt.Printf("  log      %.1f MiB an hour\n", float64(len(jobs[0].log())-logged)/b.window.Hours()/(1<<20))
	return nil
}

// prepareGPUs returns the variables that give a job the stand-in's GPUs, all in training.
func (b *bench) prepareGPUs() ([]string, error) {
	dir := filepath.Join(b.scratch, "gpus")
	if out, err := exec.Command("make", "probe", "BIN="+dir).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("make probe: %w\n%s", err, out)
	}
	library, err := nvml.Compile(dir)
	if err != nil {
		return nil, err
	}
	scene := make([]string, standInGPUs)
	for n := range scene {
		scene[n] = nvml.H100(n, nvml.Training)
	}
	env := append(nvml.Env(dir, dir), "PATH="+dir+":"+os.Getenv("PATH"))
	return env, errors.Join(library.Link(dir), nvml.Show(dir, scene...))
}
