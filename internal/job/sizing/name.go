package sizing

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// The workflow tools whose job names are known.
const (
	Nextflow  = "nextflow"
	Snakemake = "snakemake"
)

const (
	digits     = "0123456789"
	separators = "_-.,:/ "
	// Nextflow cuts a PBS job's name to this length.
	pbsNameLength = 15
)

// Name is what the runs of one kind of job share. It is comparable.
type Name struct {
	User string `json:"user"`
	// Text is the job's name without its numbers and samples, or a tool's process or rule.
	Text string `json:"name"`
	Tool string `json:"tool,omitempty"`
	// IsPrefix is true if Text is only the start of a process's name.
	IsPrefix bool `json:"-"`
}

// NameOf returns the kind that a job belongs to.
func NameOf(m *schema.Merged) Name {
	var booking *schema.Booking
	if n := len(m.Attempts); n > 0 {
		booking = m.Attempts[n-1].Booking
	}
	return nameOf(m.Identity, opt.Value(booking))
}

func nameOf(id schema.Identity, booking schema.Booking) Name {
	name, job := Name{User: cmp.Or(id.UserID, schema.Unknown)}, cmp.Or(id.JobName, schema.Unknown)
	if rule := snakemakeRule(job, booking.Comment); rule != "" {
		name.Tool, name.Text = Snakemake, rule
	} else if task, ok := strings.CutPrefix(job, "nf-"); ok && strings.Trim(task, "_(") != "" {
		name.Tool = Nextflow
		name.Text, name.IsPrefix = nextflowProcess(task, booking.Scheduler == "pbs")
	} else {
		name.Text = cmp.Or(stem(job), job)
	}
	return name
}

// snakemakeRule returns "" for a job that is not Snakemake's, or whose rule was not recorded.
func snakemakeRule(job, comment string) string {
	if rule, ok := strings.CutPrefix(comment, "rule_"); ok { // the Slurm executor
		rule, _, _ = strings.Cut(rule, "_wildcards_")
		return rule
	}
	if rest, ok := strings.CutPrefix(job, "snakejob."); ok && strings.HasSuffix(rest, ".sh") { // snakejob.RULE.N.sh, from --cluster
		rule, _, _ := strings.CutLast(strings.TrimSuffix(rest, ".sh"), ".")
		return rule
	}
	if rest, ok := strings.CutPrefix(job, "smk-"); ok { // smk-{rule}-{wildcards}, as many profiles have it
		rule, _, _ := strings.Cut(rest, "-")
		return rule
	}
	return ""
}

// nextflowProcess takes the tag off a task's name. Under PBS a tag has lost its parentheses, and is told by a digit.
func nextflowProcess(task string, onPBS bool) (process string, isPrefix bool) {
	if process, _, tagged := strings.Cut(task, "_("); tagged || !onPBS {
		return cmp.Or(process, task), false
	}
	if process, last, _ := strings.CutLast(task, "_"); process != "" && isSample(last) {
		return process, false
	}
	return task, len("nf-"+task) == pbsNameLength
}

// stem drops a UUID, whatever is in brackets, the later words that stand for a sample, and the digits that end the first.
func stem(job string) string {
	if endsInUUID(job) {
		job = job[:len(job)-uuidLength]
	}
	if at := strings.IndexAny(job, "(["); at > 0 {
		job = job[:at]
	}
	var kept strings.Builder
	for rest := job; rest != ""; {
		start := len(rest) - len(strings.TrimLeft(rest, separators))
		end := len(rest)
		if at := strings.IndexAny(rest[start:], separators); at >= 0 {
			end = start + at
		}
		if word := rest[start:end]; kept.Len() == 0 {
			kept.WriteString(strings.TrimRight(word, digits))
		} else if word != "" && !isSample(word) {
			kept.WriteString(rest[:end])
		}
		rest = rest[end:]
	}
	return kept.String()
}

// isSample is true of words such as 007, chr1, SRR123, sampleA and tissue=liver.
func isSample(word string) bool {
	suffix, ok := strings.CutPrefix(strings.ToLower(word), "sample")
	return strings.ContainsAny(word, digits+"=") || ok && len(suffix) == 1 && unicode.IsUpper(rune(word[len(word)-1]))
}

const uuidLength = 36

func endsInUUID(text string) bool {
	end := text[max(len(text)-uuidLength, 0):]
	return len(end) == uuidLength && strings.Count(end, "-") == 4 && end[8] == '-' && strings.Trim(end, digits+"abcdef-") == ""
}

// isDefault is true of the names that unrelated jobs get when nobody names them.
func (n Name) isDefault() bool {
	switch n.Text {
	case schema.Unknown, "wrap", "sbatch", "sh", "bash", "python", "python3", "interactive", "STDIN", "jobmon", "submitit", "dask-worker":
		return n.Tool == ""
	}
	return endsInUUID(n.Text)
}
