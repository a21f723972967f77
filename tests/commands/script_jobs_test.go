package commands

import (
	"flag"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/tests/synth"
)

// synth writes a made-up job. The flags set the fields of synth.Job, and the directory comes last.
func (s transcript) synth(args []string) {
	var job synth.Job
	var load synth.Load
	flags := flag.NewFlagSet("synth", flag.ContinueOnError)
	for name, field := range map[string]*string{
		"id": &job.JobID, "project": &job.Project, "queue": &job.Queue, "array": &job.ArrayJobID, "scheduler": &job.Scheduler,
	} {
		flags.StringVar(field, name, "", "")
	}
	for name, field := range map[string]*int{"nodes": &job.Nodes, "cpus": &job.CPUs, "gpus": &job.GPUs, "status": &job.ExitStatus} {
		flags.IntVar(field, name, 0, "")
	}
	for name, field := range map[string]*bool{"running": &job.Running, "whole-node": &job.WholeNode, "summaries": &job.Summaries} {
		flags.BoolVar(field, name, false, "")
	}
	for name, field := range map[string]*float64{"cpu": &load.CPU, "memory": &load.Memory, "gpu-busy": &load.GPUBusy, "gpu-work": &load.GPUWork} {
		flags.Float64Var(field, name, 0, "a share from 0 to 1, which makes the load steady")
	}
	flags.DurationVar(&job.Duration, "duration", time.Minute, "")
	flags.DurationVar(&job.Walltime, "walltime", 0, "")
	ago := flags.Duration("ago", 0, "how long ago the job started")
	flags.TextVar(&job.Start, "start", time.Time{}, "in RFC 3339")
	memGiB := flags.Uint64("mem-gib", 0, "on each node")
	index := flags.Int("index", 0, "in the array")
	flags.Func("name", "with the escapes of a Go string", func(text string) (err error) {
		job.JobName, err = strconv.Unquote(`"` + text + `"`)
		return err
	})
	flags.Func("missing", "the rank of a node that writes nothing", func(text string) error {
		rank, err := strconv.Atoi(text)
		job.Missing = append(job.Missing, rank)
		return err
	})
	s.Check(flags.Parse(args))
	if flags.NArg() != 1 {
		s.Fatalf("usage: synth [flags] DIR")
	}
	job.MemBytes = *memGiB << 30
	if *ago != 0 {
		job.Start = time.Now().Add(-*ago)
	}
	if job.ArrayJobID != "" {
		job.ArrayIndex = index
	}
	if load != (synth.Load{}) {
		job = steadily(job, load)
	}
	job.Make(s.bench.T, s.MkAbs(flags.Arg(0)))
}

func (s transcript) releasedJob([]string) {
	s.Check(os.RemoveAll(s.bench.dir + "/job"))
	s.bench.copyReleasedJob()
}

func (s transcript) slurmJob(args []string) {
	known := len(s.bench.env)
	for _, variable := range s.bench.inSlurmJob(args[0]).env[known:] {
		name, value, _ := strings.Cut(variable, "=")
		s.Setenv(name, value)
	}
}
