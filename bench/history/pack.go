package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jobmon/jobmon/tests/synth"
)

const targetRatio = 8

// script keeps CPU, memory, I/O and the number of processes changing, because an idle job's log would
// compress unrealistically well.
const script = `while [ $SECONDS -lt 40 ]; do
	workload spin 0.$((RANDOM % 4 + 1)) $((RANDOM % 2 + 1)) & workload hold $((RANDOM % 200 + 1)) 0.$((RANDOM % 9))
	workload write scratch $((RANDOM % 8 + 1)); workload read scratch; wait
done`

func measurePack(bin, dir string) error {
	logs := []struct {
		name, interval string
		run            *exec.Cmd
	}{{name: "jobmon, every second", interval: "1"}, {name: "jobmon, every 0.1 s", interval: "0.1"}, {name: "made up: 48 CPUs, 4 GPUs, 6 h"}}
	dirOf := func(i int) string { return filepath.Join(dir, fmt.Sprint(i)) }
	var err error
	for i := range logs[:2] {
		run := exec.Command(filepath.Join(bin, "jobmon"), "run", "--quiet", "--strict", "--dir", ".", "--interval", logs[i].interval, "--", "bash", "-c", script)
		run.Dir, run.Env, run.Stderr = dirOf(i), []string{"PATH=" + bin + ":" + os.Getenv("PATH")}, os.Stderr
		logs[i].run, err = run, errors.Join(err, os.MkdirAll(run.Dir, 0o777), run.Start())
	}
	_, madeUp := synth.Job{CPUs: 48, GPUs: 4, Duration: 6 * time.Hour, Interval: 5 * time.Second, WholeNode: true, Marks: synth.Phases(6 * time.Hour)}.Write(dirOf(2))
	if err = errors.Join(err, madeUp, logs[0].run.Wait(), logs[1].run.Wait()); err != nil {
		return err
	}
	fmt.Printf("\n%-32s %8s %10s %10s %8s %8s %8s %9s\n", "log", "samples", "bytes", "packed", "smaller", "wall", "CPU", "peak RSS")
	for i, log := range logs {
		ratio, failed := packOne(bin, dirOf(i), log.name)
		if err = errors.Join(err, failed); failed == nil && log.run != nil && ratio < targetRatio {
			err = errors.Join(err, fmt.Errorf("%s: missed the target of %d times smaller", log.name, targetRatio))
		}
	}
	return err
}

func packOne(bin, dir, name string) (ratio float64, err error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.log"))
	if len(paths) != 1 {
		return 0, fmt.Errorf("%s: %d logs", name, len(paths))
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		return 0, err
	}
	pack := &command{name: name, argv: []string{"sh", "-c", `exec "$0" pack "$1" 2>/dev/null`, filepath.Join(bin, "jobsum"), dir}}
	if err := pack.run(); err != nil {
		return 0, err
	}
	archive, err := zip.OpenReader(strings.TrimSpace(string(pack.output)))
	if err != nil {
		return 0, err
	}
	defer func() { _ = archive.Close() }()
	for _, member := range archive.File {
		if member.Name == filepath.Base(paths[0])+".zst" {
			ratio = float64(len(text)) / float64(member.CompressedSize64)
			fmt.Printf("%-32s %8d %10d %10d %7.1fx %6.2f s %6.2f s %5d MiB\n", name, bytes.Count(text, []byte(`"job_log"`)), len(text),
				member.CompressedSize64, ratio, pack.wall[0].Seconds(), pack.cpu[0].Seconds(), pack.peak>>20)
		}
	}
	return ratio, nil
}
