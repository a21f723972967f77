package pbs

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// Ask takes the booking from qstat.
func (Scheduler) Ask(job *scheduler.Job, env scheduler.Env, timeout time.Duration) error {
	text, err := env.OutputFrom([]string{binDir(env)}, timeout, "qstat", "-f", job.ID)
	if err == nil {
		err = readQstat(job, text)
	}
	if err == nil {
		job.Booking.Source = schema.SourceScheduler
	}
	return err
}

// readQstat takes the booking from the text form of "qstat -f". Its JSON form
// is often not JSON. Where an attribute has two names, the second is Torque's.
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
	j.Lineage.Attempt = cmp.Or(j.Lineage.Attempt, scheduler.CountOrZero(cmp.Or(field["run_count"], field["start_count"])))

	b.WalltimeSec = cmp.Or(parseSeconds(field["Resource_List.walltime"]), b.WalltimeSec)
	j.NoTimeLimit = field["Resource_List.walltime"] == "" // what was not requested is not listed
	b.JobStart = cmp.Or(b.JobStart, parseDate(cmp.Or(field["stime"], field["start_time"])))
	b.Exclusive = isExclusive(field["Resource_List.place"]) || strings.EqualFold(field["node_exclusive"], "true")
	b.NGPUs = cmp.Or(scheduler.Count(field["Resource_List.ngpus"]), torqueGPUs(field["exec_gpus"]), b.NGPUs, new(0))
	b.NCPUs = cmp.Or(scheduler.Count(field["Resource_List.ncpus"]), b.NCPUs)
	err := readExecHost(j, field["exec_host"])
	// Torque has two ways to ask for CPUs. It places those of nodes=N:ppn=M, and gives ncpus one slot.
	if placed := scheduler.SumCPUs(j.Nodes); placed > opt.Value(b.NCPUs) {
		b.NCPUs = &placed
	} else if len(j.Nodes) == 1 {
		j.Nodes[0].CPUs = opt.Value(b.NCPUs)
	}
	if bytes := parseSize(field["Resource_List.mem"]); bytes > 0 {
		b.MemBytes = &bytes
	} else if each := parseSize(field["Resource_List.pmem"]); each > 0 && field["Resource_List.select"] == "" && opt.Value(b.NCPUs) > 0 {
		b.MemBytes = new(each * uint64(*b.NCPUs)) // Torque books it for each CPU; in PBS Professional it is only a limit
	}
	return err
}

// isExclusive reads a placement such as "scatter:excl".
func isExclusive(place string) bool {
	words := strings.Split(place, ":")
	return slices.Contains(words, "excl") || slices.Contains(words, "exclhost")
}

// torqueGPUs counts a list such as "n1-gpu/0+n1-gpu/1".
func torqueGPUs(list string) *int {
	if list == "" {
		return nil
	}
	gpus := 0
	for item := range strings.SplitSeq(list, "+") {
		gpus += countSlots(item)
	}
	return &gpus
}

// parseSize returns 0 for a size that is missing. A bare number is bytes.
func parseSize(text string) uint64 {
	if scheduler.Count(text) != nil {
		text += "b"
	}
	bytes, _ := human.ParseSize(text)
	return bytes
}

// parseSeconds returns nil for a time that is missing or 0.
func parseSeconds(text string) *uint64 {
	if d, err := human.ParseInterval(text); err == nil && d > 0 {
		return new(uint64(d.Seconds()))
	}
	return nil
}

// parseDate reads a local date, or the Unix seconds that some sites print before it.
func parseDate(text string) *float64 {
	if at, err := time.ParseInLocation(time.ANSIC, text, time.Local); err == nil {
		return new(float64(at.Unix()))
	}
	if first, _, _ := strings.Cut(text, " "); scheduler.CountOrZero(first) > 0 {
		return new(float64(scheduler.CountOrZero(first)))
	}
	return nil
}

// qstatRecord returns the first job's attributes. It never keeps
// Variable_List, which can hold secrets.
func qstatRecord(text string) map[string]string {
	_, record, _ := strings.Cut(strings.NewReplacer("\r\n", "\n", "Job ID:", "Job Id:").Replace(text), "Job Id:")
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
