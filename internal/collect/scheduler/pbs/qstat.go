package pbs

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// Ask takes the booking from qstat.
func (Scheduler) Ask(job *scheduler.Job, env scheduler.Env) error {
	text, err := env.OutputFrom([]string{binDir(env)}, scheduler.AskTimeout, "qstat", "-f", job.ID)
	if err == nil {
		err = readQstat(job, text)
	}
	if err == nil {
		job.Booking.Source = schema.SourceScheduler
	}
	return err
}

// readQstat takes the booking from the text form of "qstat -f". Its JSON form
// is often not JSON.
func readQstat(j *scheduler.Job, text string) error {
	field := qstatRecord(text)
	if len(field) == 0 {
		return errors.New("qstat: its answer describes no job")
	}
	id, b := &j.Identity, &j.Booking
	owner, _, _ := strings.Cut(field["Job_Owner"], "@")
	id.UserID, id.JobName = cmp.Or(id.UserID, field["euser"], owner), cmp.Or(id.JobName, field["Job_Name"])
	id.Queue = cmp.Or(id.Queue, field["queue"])
	id.Project = cmp.Or(strings.TrimPrefix(field["project"], "_pbs_project_default"), id.Project, field["Account_Name"])
	j.Lineage.Attempt = cmp.Or(j.Lineage.Attempt, scheduler.CountOrZero(field["run_count"]))

	b.NCPUs = cmp.Or(scheduler.Count(field["Resource_List.ncpus"]), b.NCPUs)
	b.NGPUs = cmp.Or(scheduler.Count(field["Resource_List.ngpus"]), b.NGPUs, new(0)) // what was not requested is not listed
	size := field["Resource_List.mem"]
	if scheduler.Count(size) != nil {
		size += "b"
	}
	if bytes, err := human.ParseSize(size); err == nil && bytes > 0 {
		b.MemBytes = &bytes
	}
	if limit, err := human.ParseInterval(field["Resource_List.walltime"]); err == nil && limit > 0 {
		b.WalltimeSec = new(uint64(limit.Seconds()))
	}
	if start, err := time.ParseInLocation(time.ANSIC, field["stime"], time.Local); err == nil {
		b.JobStart = new(float64(start.Unix()))
	}
	return readExecHost(j, field["exec_host"])
}

// qstatRecord returns the first job's attributes. It never keeps
// Variable_List, which can hold secrets.
func qstatRecord(text string) map[string]string {
	_, record, _ := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), "Job Id:")
	record, _, _ = strings.Cut(record, "\nJob Id:")
	field := map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(record, "\n\t", "")) { // long values are folded mid-word
		key, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
		if _, seen := field[key]; !seen && value != "" && key != "Variable_List" {
			field[key] = value
		}
	}
	return field
}
