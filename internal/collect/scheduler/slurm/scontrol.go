package slurm

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// Ask takes the booking from scontrol.
func (Scheduler) Ask(job *scheduler.Job, env scheduler.Env, timeout time.Duration) error {
	text, err := showJob(job.ID, env, timeout)
	if err == nil {
		err = readScontrol(job, text)
	}
	if err != nil {
		return err
	}
	if job.OtherComponents > 0 {
		bookComponents(job, text)
	}
	if job.Nodes == nil {
		_ = readNodes(job, scontrolRecord(text, job.ID)["NodeList"], env) // Detect has reported a list that is too long
	}
	job.Booking.Source = schema.SourceScheduler
	return nil
}

// AskExit takes the script's exit from scontrol.
func (Scheduler) AskExit(job *scheduler.Job, env scheduler.Env) (schema.Exit, error) {
	text, err := showJob(job.ID, env, scheduler.AskTimeout)
	return parseExit(scontrolRecord(text, job.ID)["ExitCode"]), err
}

func showJob(id string, env scheduler.Env, timeout time.Duration, flags ...string) (string, error) {
	// The job's own TZ and time format must not change how its start is read.
	env = append(env.Without("SCONTROL_", "SLURM_CLUSTERS="), "SLURM_TIME_FORMAT=%s")
	return env.OutputFrom(binDirs(env), timeout, append([]string{"scontrol", "show", "job", id}, flags...)...)
}

// readScontrol takes the booking from the output of "scontrol show job".
func readScontrol(j *scheduler.Job, text string) error {
	field := scontrolRecord(text, j.ID)
	if field == nil {
		return fmt.Errorf("scontrol: its answer does not mention job %s", j.ID)
	}
	id, b := &j.Identity, &j.Booking
	owner, _, _ := strings.Cut(field["UserId"], "(")
	id.UserID, id.JobName = cmp.Or(id.UserID, owner), cmp.Or(field["JobName"], id.JobName) // a step has a name of its own
	id.Queue, id.Project = cmp.Or(id.Queue, field["Partition"]), cmp.Or(id.Project, field["Account"])
	j.Lineage.ArrayJobID = cmp.Or(j.Lineage.ArrayJobID, field["ArrayJobId"])
	j.Lineage.ArrayIndex = cmp.Or(j.Lineage.ArrayIndex, scheduler.Count(field["ArrayTaskId"]))
	j.Interactive = field["BatchFlag"] == "0"
	b.Comment = commentIn(jobRecord(text, j.ID))

	b.Options = cmp.Or(optionsIn(field), b.Options)
	b.NCPUs = cmp.Or(scheduler.Count(field["NumCPUs"]), b.NCPUs)
	if limit, err := human.ParseWalltime(field["TimeLimit"]); err == nil && limit > 0 {
		setTimeLimit(j, int(limit.Seconds()))
	} else if field["TimeLimit"] == "UNLIMITED" {
		setTimeLimit(j, aboutAYear)
	}
	if start, err := time.ParseInLocation("2006-01-02T15:04:05", field["StartTime"], time.Local); err == nil {
		b.JobStart = new(float64(start.Unix()))
	} else if start := scheduler.Count(field["StartTime"]); start != nil {
		b.JobStart = new(float64(*start))
	}
	if tres := cmp.Or(field["AllocTRES"], field["TRES"]); tres != "" { // the former from 23.02
		readTRES(j, tres, field)
	}
	return nil
}

// commentIn returns the start of a job's comment, which may hold spaces and has a line to itself.
func commentIn(record string) string {
	const mostCharacters = 200 // it is in every log and summary
	_, comment, _ := strings.Cut(record, "\n   Comment=")
	comment, _, _ = strings.Cut(comment, "\n")
	return fmt.Sprintf("%.*s", mostCharacters, strings.TrimSpace(comment))
}

// optionsIn lists the options in force that can clash with advice.
func optionsIn(field map[string]string) string {
	var options []string
	for _, o := range [][2]string{
		{"MinMemoryNode", "--mem"}, {"MinMemoryCPU", "--mem-per-cpu"}, {"MemPerTres", "--mem-per-gpu"}, {"CpusPerTres", "--cpus-per-gpu"},
	} {
		if field[o[0]] != "" {
			options = append(options, o[1])
		}
	}
	if field["OverSubscribe"] == "NO" && field["Exclusive"] == "" || field["Exclusive"] == "NODE" {
		options = append(options, "--exclusive")
	}
	return strings.Join(options, " ")
}

func readTRES(j *scheduler.Job, list string, field map[string]string) {
	for item := range strings.SplitSeq(list, ",") {
		switch name, amount, _ := strings.Cut(item, "="); name {
		case "mem":
			if strings.Trim(amount, "0123456789.") == "" {
				amount += "M"
			}
			if bytes, err := human.ParseSize(amount); err == nil && bytes > 0 {
				setMemory(j, bytes, scheduler.CountOrZero(field["NumNodes"]))
			}
		case "billing":
			j.Booking.Billing = scheduler.Count(amount)
		}
	}
	b := &j.Booking
	allocated := func(name string) *int { return cmp.Or(gresInTRES(list, name), requestedGRES(field, name)) }
	b.GPUShards, b.GPUMPS = cmp.Or(opt.Value(allocated("shard")), b.GPUShards), opt.Or(allocated("mps"), b.GPUMPS)
	j.NoMemLimit = b.MemBytes == nil                                                                     // memory is not listed where it is not scheduled
	if gpus := allocated("gpu"); gpus != nil && (*gpus > 0 || b.NGPUs == nil || j.Booking.SharesGPU()) { // an exclusive job has GPUs that it never requested
		b.NGPUs = gpus
	}
}

// jobRecord returns the text about job id. scontrol also prints an array's other
// tasks, and a heterogeneous job's other components.
func jobRecord(text, id string) string {
	_, record, _ := strings.Cut("\n"+text, "\nJobId="+id+" ")
	record, _, _ = strings.Cut(record, "\nJobId=")
	return record
}

// scontrolRecord returns the fields of job id, or nil.
func scontrolRecord(text, id string) map[string]string {
	record := jobRecord(text, id)
	if record == "" {
		return nil
	}
	// The name may hold spaces and "=", so it is taken out before the split.
	head, rest, named := strings.Cut(record, "JobName=")
	field := map[string]string{}
	if named {
		name, tail, _ := strings.Cut(rest, "\n   UserId=")
		if tail == "" {
			name, tail, _ = strings.Cut(rest, " UserId=")
		}
		if i := strings.LastIndex(name, " HetJobIdSet="); i >= 0 && strings.Contains(head, "HetJobId=") {
			name = name[:i]
		}
		field["JobName"], record = strings.TrimSpace(name), head+" UserId="+tail
	}
	for word := range strings.FieldsSeq(record) {
		// The first wins: the user's own text, such as a comment, comes last.
		key, value, _ := strings.Cut(word, "=")
		if _, seen := field[key]; !seen {
			field[key] = strings.TrimPrefix(value, "(null)")
		}
	}
	return field
}
