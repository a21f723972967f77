package sizing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
)

func (of resource) String() string {
	return [...]string{cpus: "CPUs", memory: "memory", walltime: "time"}[of]
}

func (of resource) format(amount float64) string {
	if of == memory {
		return human.Bytes(uint64(amount))
	}
	return human.Seconds(amount)
}

// String lists the amounts that are known.
func (r Request) String() string {
	var parts []string
	if r.NCPUs > 0 {
		parts = append(parts, human.Count(r.NCPUs, "CPU"))
	}
	if r.MemBytes > 0 {
		parts = append(parts, human.Bytes(r.MemBytes))
	}
	if r.WalltimeSec > 0 {
		parts = append(parts, human.Seconds(float64(r.WalltimeSec)))
	}
	return strings.Join(parts, ", ")
}

// notes explain whatever in a request is not the largest reading with headroom.
func (k *Kind) notes(runs []*Run, x *rule) []string {
	notes := append(x.limitNotes(), x.keptNotes()...)
	if k.Sizes != nil {
		var each []string
		for _, s := range k.Sizes {
			request := s.String()
			if k.Nodes > 1 {
				request = human.Join(", ", human.Count(s.Nodes, "node"), request)
			}
			each = append(each, fmt.Sprintf("%s for %s such as job %s (%s)", cmp.Or(request, "unknown"), human.Count(s.Runs, "run"), s.JobID, s.JobName))
		}
		notes = append(notes, fmt.Sprintf("The runs fall into %d clearly different sizes. Requests of their own would be %s.", len(k.Sizes), strings.Join(each, "; ")))
	}
	if fewest := slices.MinFunc(runs, func(a, b *Run) int { return a.nodes - b.nodes }).nodes; fewest < k.Nodes {
		notes = append(notes, fmt.Sprintf("The runs had from %d to %d nodes. The request is for %d, each with the most that any node needed.", fewest, k.Nodes, k.Nodes))
	} else if !slices.ContainsFunc(runs, func(r *Run) bool { return r.workingNodes == r.nodes || !r.isReading(cpus) }) {
		notes = append(notes, "Every run left nodes idle. See: jobsum show "+human.ShellWord(k.model.id))
	}
	if each := k.NCPUs / k.Nodes; each > 0 && each < k.model.tasks {
		notes = append(notes, fmt.Sprintf("That is fewer CPUs than its %d tasks, so check that it can run with fewer.", k.model.tasks*k.Nodes))
	}
	if b := x.decide(walltime); b.why == byReading && b.run != nil && b.run.startUnknown {
		notes = append(notes, "The time is only what was measured: add whatever the job does outside that.")
	}
	if k.Runs > 1 && k.isDefault() {
		notes = append(notes, "Unrelated jobs can share this name. Give each kind of job its own.")
	}
	return notes
}

func (x *rule) limitNotes() (notes []string) {
	for _, of := range []resource{memory, walltime} {
		b := x.decide(of)
		if b.why != byKill && b.why != byNode {
			continue
		}
		note := fmt.Sprintf("Job %s ran out of %s at %s, which is only a lower bound.", b.run.id, of, of.format(b.run.need[of].Booked))
		if b.why == byNode {
			notes = append(notes, note+" The request is all that one of these nodes has, and may not be enough.")
		} else {
			notes = append(notes, note+" The request is twice that, until a run finishes and shows what it needs.")
		}
	}
	return notes
}

// keptNotes has a sentence for each run that keeps resources as they were booked.
func (x *rule) keptNotes() (notes []string) {
	var causes []string
	kept := map[string][]string{}
	for of := range resources {
		if b := x.decide(of); b.why == byBooking {
			cause := fmt.Sprintf("job %s booked, because %s", b.run.id, cmp.Or(b.run.need[of].Keep, "the job was killed"))
			if kept[cause] == nil {
				causes = append(causes, cause)
			}
			kept[cause] = append(kept[cause], of.String())
		}
	}
	for _, cause := range causes {
		notes = append(notes, fmt.Sprintf("Keep the %s that %s.", strings.Replace(strings.Join(kept[cause], " and "), " and memory and", ", memory and", 1), cause))
	}
	return notes
}
