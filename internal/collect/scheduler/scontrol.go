package scheduler

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
)

// readScontrol takes the booking from the output of "scontrol show job".
func (j *Job) readScontrol(text string) error {
	field := scontrolRecord(text, j.ID)
	if field == nil {
		return fmt.Errorf("its answer does not mention job %s", j.ID)
	}
	id, b := &j.Identity, &j.Booking
	owner, _, _ := strings.Cut(field["UserId"], "(")
	id.UserID, id.JobName = cmp.Or(id.UserID, owner), cmp.Or(id.JobName, field["JobName"])
	id.Queue, id.Project = cmp.Or(id.Queue, field["Partition"]), cmp.Or(id.Project, field["Account"])
	j.Lineage.ArrayJobID = cmp.Or(j.Lineage.ArrayJobID, field["ArrayJobId"])
	j.Lineage.ArrayIndex = cmp.Or(j.Lineage.ArrayIndex, count(field["ArrayTaskId"]))
	j.Interactive = field["BatchFlag"] == "0"

	b.NCPUs = cmp.Or(count(field["NumCPUs"]), b.NCPUs)
	if limit, err := human.ParseWalltime(field["TimeLimit"]); err == nil && limit > 0 {
		b.WalltimeSec = new(uint64(limit.Seconds()))
	}
	if start, err := time.ParseInLocation("2006-01-02T15:04:05", field["StartTime"], time.Local); err == nil {
		b.JobStart = new(float64(start.Unix()))
	} else if start := count(field["StartTime"]); start != nil {
		b.JobStart = new(float64(*start))
	}
	if tres := cmp.Or(field["AllocTRES"], field["TRES"]); tres != "" { // the former from 23.02
		j.readTRES(tres, field)
	}
	return nil
}

func (j *Job) readTRES(list string, field map[string]string) {
	var typedGPUs int
	var allGPUs *int
	for item := range strings.SplitSeq(list, ",") {
		switch name, amount, _ := strings.Cut(item, "="); {
		case name == "mem":
			if strings.Trim(amount, "0123456789.") == "" {
				amount += "M"
			}
			if bytes, err := human.ParseSize(amount); err == nil && bytes > 0 {
				j.Booking.MemBytes = &bytes
			}
		case name == "gres/gpu":
			allGPUs = count(amount)
		case strings.HasPrefix(name, "gres/gpu:"): // the same GPUs again, by type
			typedGPUs += countOrZero(amount)
		}
	}
	gpus := cmp.Or(allGPUs, times(typedGPUs, 1), requestedGPUs(field))
	if gpus != nil && (*gpus > 0 || j.Booking.NGPUs == nil) { // an exclusive job has GPUs that it never requested
		j.Booking.NGPUs = gpus
	}
}

// scontrolRecord returns the fields of job id. Asked for an array's id,
// scontrol prints every task.
func scontrolRecord(text, id string) map[string]string {
	_, record, found := strings.Cut("\n"+text, "\nJobId="+id+" ")
	if !found {
		return nil
	}
	record, _, _ = strings.Cut(record, "\nJobId=")
	// The name may hold spaces and "=", so it is taken out before the split.
	head, rest, named := strings.Cut(record, "JobName=")
	field := map[string]string{}
	if named {
		name, tail, _ := strings.Cut(rest, "\n   UserId=")
		if tail == "" {
			name, tail, _ = strings.Cut(rest, " UserId=")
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
