// Command cmd writes a made-up job and prints its manifest's path.
//
//	go run ./tests/synth/cmd -nodes 2 -gpus 8 -duration 2h -interval 5s -phases DIR
package main

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/jobmon/jobmon/tests/synth"
)

func main() {
	job := synth.Job{Killed: map[int]time.Duration{}, Late: map[int]time.Duration{}, Outliers: map[int]float64{}}
	flag.StringVar(&job.JobID, "id", "", "the job's id")
	flag.StringVar(&job.JobName, "name", "", "the job's name")
	flag.StringVar(&job.Queue, "queue", "", "the job's queue")
	flag.StringVar(&job.Scheduler, "scheduler", "slurm", "slurm or pbs")
	flag.IntVar(&job.Nodes, "nodes", 1, "nodes")
	flag.IntVar(&job.CPUs, "cpus", 8, "CPUs on each node")
	flag.IntVar(&job.GPUs, "gpus", 0, "GPUs on each node")
	flag.DurationVar(&job.Duration, "duration", 10*time.Minute, "the job's length")
	flag.DurationVar(&job.Interval, "interval", time.Second, "the time between samples")
	flag.DurationVar(&job.Walltime, "walltime", 0, "the time limit")
	flag.Uint64Var(&job.Seed, "seed", 0, "the seed of the noise")
	flag.BoolVar(&job.Running, "running", false, "leave the logs open, and end them now")
	flag.BoolVar(&job.WholeNode, "whole-node", true, "add the node's own metrics and events")
	flag.BoolVar(&job.App, "app", false, "add an application's metrics")
	flag.BoolVar(&job.Summaries, "summaries", false, "write the summaries too")
	phases := flag.Bool("phases", false, "mark phases: stage-in, train, checkpoint, train")
	rankFlag("outlier", "a `rank` that does a quarter of the work", func(rank int) { job.Outliers[rank] = 0.25 })
	rankFlag("missing", "a `rank` that writes nothing", func(rank int) { job.Missing = append(job.Missing, rank) })
	rankFlag("killed", "a `rank` whose log stops half way", func(rank int) { job.Killed[rank] = 0 })
	rankFlag("late", "a `rank` whose log begins a quarter of the way in", func(rank int) { job.Late[rank] = 0 })
	flag.Parse()
	if flag.NArg() != 1 || job.Nodes < 1 || job.CPUs < 1 || job.GPUs < 0 || job.Interval <= 0 || job.Duration <= 0 {
		fmt.Fprintln(os.Stderr, "usage: go run ./tests/synth/cmd [flags] DIR")
		flag.PrintDefaults()
		os.Exit(2)
	}
	for rank := range job.Killed {
		job.Killed[rank] = job.Duration / 2
	}
	for rank := range job.Late {
		job.Late[rank] = job.Duration / 4
	}
	if job.Running {
		job.Start = time.Now().Add(-job.Duration).Truncate(time.Second)
	}
	if *phases {
		job.Marks = synth.Phases(job.Duration)
	}
	path, err := job.Write(flag.Arg(0))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(path)
}

func rankFlag(name, usage string, add func(rank int)) {
	flag.Func(name, usage+"; may be repeated", func(text string) error {
		rank, err := strconv.Atoi(text)
		add(rank)
		return err
	})
}
