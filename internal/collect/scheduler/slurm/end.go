package slurm

import (
	"errors"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// AskEnd asks scontrol, which forgets a job five minutes after its end, and then sacct, which not every site has.
func (Scheduler) AskEnd(id string, env scheduler.Env, deadline time.Time) (scheduler.End, bool, error) {
	if scheduler.Count(id) == nil {
		return scheduler.End{}, false, nil
	}
	text, err := showJob(id, env, time.Until(deadline))
	if field := scontrolRecord(text, id); field != nil {
		end, ended := endOf(field["JobState"], field["ExitCode"], field["StartTime"], field["EndTime"])
		if end.ExitStatus == nil && field["JobState"] == "COMPLETING" && field["Reason"] == "TimeLimit" {
			end.Exit, ended = scheduler.TimedOut(), true
		}
		return end, ended, nil
	} else if errors.Is(err, scheduler.ErrTimeout) {
		return scheduler.End{}, false, err
	}
	env = append(env.Without("SACCT_", "SLURM_CLUSTERS="), "SLURM_TIME_FORMAT=%s")
	text, err = env.OutputFrom(binDirs(env), time.Until(deadline),
		"sacct", "--allocations", "--noheader", "--parsable2", "--format=JobIDRaw,State,ExitCode,Start,End", "--jobs="+id)
	for line := range strings.Lines(text) { // an array's id gives all its tasks
		if field := strings.Split(strings.TrimSpace(line), "|"); len(field) == 5 && field[0] == id {
			state, _, _ := strings.Cut(field[1], " ") // "CANCELLED by 1000"
			end, ended := endOf(state, field[2], field[3], field[4])
			return end, ended, nil
		}
	}
	return scheduler.End{}, false, err
}

func endOf(state, exitCode, start, stop string) (end scheduler.End, ended bool) {
	end.Start, end.Stop = float64(scheduler.CountOrZero(start)), float64(scheduler.CountOrZero(stop))
	switch state {
	case "COMPLETED":
		end.Exit = schema.ExitOf(new(0))
	case "FAILED":
		if end.Exit = parseExit(exitCode); opt.Value(end.ExitStatus) == 0 {
			end.Exit = schema.ExitOf(new(1))
		}
	case "NODE_FAIL", "BOOT_FAIL":
		end.Exit = scheduler.ExitWith(1, "(a node failed)")
	case "TIMEOUT", "DEADLINE":
		end.Exit = scheduler.TimedOut()
	case "OUT_OF_MEMORY":
		end.Exit = scheduler.ExitWith(137, outcome.OutOfMemory)
	case "CANCELLED", "PREEMPTED":
		end.Exit = scheduler.ExitWith(143, outcome.Cancelled)
	default:
		return end, false
	}
	return end, true
}
