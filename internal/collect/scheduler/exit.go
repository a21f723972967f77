package scheduler

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Terminated is the exit of a job that the scheduler ended.
func Terminated() schema.Exit { return schema.ExitOf(new(143)) }

// TimedOut is the exit of a job that ran into its time limit.
func TimedOut() schema.Exit {
	exit := Terminated()
	exit.ExitReason += " (time limit reached)"
	return exit
}

// Requeued is the exit of an attempt that the scheduler ended to run the job again.
func Requeued() schema.Exit {
	exit := Terminated()
	exit.ExitReason += " " + metric.Requeued
	return exit
}

// AskExit asks Slurm how a job's script ended. An Epilog's environment is
// fixed when the job is cancelled, before the script has died, and so says 0.
func (j *Job) AskExit(env Env) (schema.Exit, error) {
	text, err := env.Output(AskTimeout, "scontrol", "show", "job", j.ID)
	return SlurmExit(Env{"SLURM_JOB_EXIT_CODE2=" + scontrolRecord(text, j.ID)["ExitCode"]}), err
}

// SlurmExit reads a job's end from an Epilog's environment.
func SlurmExit(env Env) schema.Exit {
	code, signal, _ := strings.Cut(env.Get("SLURM_JOB_EXIT_CODE2"), ":")
	if wait := count(env.Get("SLURM_JOB_EXIT_CODE")); code == "" && wait != nil {
		code, signal = strconv.Itoa(*wait>>8&0xff), strconv.Itoa(*wait&0x7f)
	}
	switch number := countOrZero(signal); {
	case number == 125: // Slurm's own code for an OOM kill
		exit := schema.ExitOf(new(137))
		exit.ExitReason += " (out of memory)"
		return exit
	case number > 0:
		return schema.ExitOf(new(128 + number))
	}
	return schema.ExitOf(count(code))
}

// PBSExit reads PBS's Exit_status: 256+N after signal N, and negative where
// PBS itself ended the job.
func PBSExit(status int) schema.Exit {
	switch {
	case status > 256:
		return schema.ExitOf(new(status - 128))
	case status >= 0:
		return schema.ExitOf(&status)
	case status == -29:
		return TimedOut()
	}
	return schema.Exit{ExitReason: fmt.Sprintf("%s: PBS ended the job with Exit_status %d", schema.Unknown, status)}
}
