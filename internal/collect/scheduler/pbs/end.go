package pbs

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// AskEnd needs the server's job_history_enable for a job that has left the queue.
func (Scheduler) AskEnd(id string, env scheduler.Env, deadline time.Time) (end scheduler.End, ended bool, err error) {
	if id == "" || id[0] < '0' || id[0] > '9' || strings.ContainsAny(id, "@:") {
		return end, false, nil
	}
	number, _, _ := strings.Cut(id, ".") // The id comes from a file, and a server in it could send qstat to any host.
	text, err := env.OutputFrom([]string{binDir(env)}, time.Until(deadline), "qstat", "-x", "-f", number)
	field := qstatRecord(text)
	status, noStatus := strconv.Atoi(field["Exit_status"])
	if noStatus != nil || !strings.Contains(text, id) || !slices.Contains([]string{"E", "F", "X"}, field["job_state"]) {
		return end, false, err
	}
	return scheduler.End{Exit: exitOf(status), Start: opt.Value(parseDate(field["stime"])), Stop: opt.Value(parseDate(field["obittime"]))}, true, nil
}
