package billing

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/jobmon/jobmon/internal/base/human"
)

// maxNumber keeps every product of the file's numbers finite.
const maxNumber = 1e9

// Parse reads a rates file. An error begins with path and, where the mistake has one, its line.
func Parse(path string, text []byte) (*Rates, error) {
	top, err := decode(path, text)
	if err != nil {
		return nil, err
	}
	r := &Rates{model: strings.ToLower(top.text("model", `"nci" or "slurm"`)), queues: map[string]Queue{}}
	var flag string
	switch r.model {
	case modelNCI:
		top.allow("name date model queues energy")
	case modelSlurm:
		top.allow("name date model priority_flags queues energy")
		flag = priorityFlag(top)
	default:
		top.allow("name date model priority_flags queues energy")
		if top.has("model") || !top.has("energy") { // a site that charges nothing may still report emissions
			top.refuse("model", `"nci" or "slurm"`)
		}
	}
	r.name, r.date = cmp.Or(top.text("name", "text in quotes"), nameOf(path)), date(top)
	if top.has("energy") {
		r.energy = energyRates(top.table("energy", "a table, [energy]"))
	}
	if !r.Charges() && !top.has("queues") {
		return r.orError(top)
	}

	queues := top.table("queues", "a table for each queue, such as [queues.normal]")
	for _, name := range slices.Sorted(maps.Keys(queues.values)) {
		q := queues.table(name, "a table, such as [queues.normal]")
		var queue Queue
		switch r.model {
		case modelNCI:
			queue = nciQueue(q)
		case modelSlurm:
			queue = slurmQueue(q, flag)
		default:
			if q.has("rate") || q.has("weights") {
				top.refuse("model", `"nci" or "slurm"`)
			}
			q.allow(wattsKeys)
		}
		queue.watts = watts(q)
		r.queues[name] = queue
	}
	if len(r.queues) == 0 {
		top.refuse("queues", "a table for each queue, such as [queues.normal]")
	}
	return r.orError(top)
}

func (r *Rates) orError(top table) (*Rates, error) {
	if top.file.firstErr != nil {
		return nil, top.file.firstErr
	}
	return r, nil
}

func date(top table) string {
	switch value := top.values["date"].(type) {
	case toml.LocalDate:
		return value.String()
	case toml.LocalDateTime:
		return value.LocalDate.String()
	case time.Time:
		return value.Format(time.DateOnly)
	case string:
		if _, err := time.Parse(time.DateOnly, value); err == nil {
			return value
		}
	}
	top.refuse("date", "the day that the rates were checked, such as 2026-01-31")
	return ""
}

// priorityFlag accepts the whole of slurm.conf's PriorityFlags, and returns the one flag that affects billing.
func priorityFlag(top table) (flag string) {
	const want = `PriorityFlags as in slurm.conf, such as "MAX_TRES" or "MAX_TRES_GRES"`
	others := strings.Fields(`ACCRUE_ALWAYS CALCULATE_RUNNING DEPTH_OBLIVIOUS FAIR_TREE NO_FAIR_TREE INCR_ONLY SMALL_RELATIVE_TO_TIME
		NO_NORMAL_ALL NO_NORMAL_ASSOC NO_NORMAL_PART NO_NORMAL_QOS NO_NORMAL_TRES`)
	for each := range strings.SplitSeq(strings.ToUpper(top.text("priority_flags", want)), ",") {
		switch each = strings.TrimSpace(each); {
		case (each == maxTRES || each == maxTRESGRES) && flag == "":
			flag = each
		case each != "" && !slices.Contains(others, each):
			top.refuse("priority_flags", want)
		}
	}
	return flag
}

func nciQueue(t table) Queue {
	t.allow("rate cores_per_node mem_per_node cpus_per_gpu " + wattsKeys)
	q := Queue{rate: rate(t), CoresPerNode: count(t, "cores_per_node"), CPUsPerGPU: cpusPerGPU(t)}
	const want = `a size with its unit, in quotes, such as "192GB"`
	bytes, err := human.ParseSize(t.text("mem_per_node", want))
	if err != nil || bytes < mib {
		t.refuse("mem_per_node", want)
	}
	q.MemPerNode, q.formula = bytes, nci{coresPerNode: float64(q.CoresPerNode), memPerNode: float64(bytes)}
	return q
}

func slurmQueue(t table, flag string) Queue {
	t.allow("rate weights licenses cpus_per_gpu " + wattsKeys)
	q := Queue{rate: 1, CPUsPerGPU: cpusPerGPU(t)}
	if t.has("rate") {
		q.rate = rate(t)
	}
	weights, licenses := tres{cpu: 1}, map[string]float64{} // with no weights, Slurm bills CPUs
	var err error
	if text := t.text("weights", `TRESBillingWeights in quotes, such as "CPU=1.0,Mem=0.25G"`); text != "" {
		weights, licenses, err = parseWeights(text)
		t.check("weights", err)
	}
	if text := t.text("licenses", `a list in quotes, such as "matlab:2"`); text != "" {
		weights.licenses, err = weighLicenses(text, licenses)
		t.check("licenses", err)
	}
	weights.flag = flag
	q.formula = weights
	return q
}

func rate(t table) float64 {
	value, ok := t.number("rate")
	if !ok || value < 0 {
		t.refuse("rate", "SU for each unit and hour, as a number such as 2 or 1.25")
	}
	return value
}

func count(t table, key string) int {
	value, ok := t.number(key)
	if !ok || value < 1 || value != math.Trunc(value) {
		t.refuse(key, "a whole number from 1")
	}
	return int(value)
}

func cpusPerGPU(t table) int {
	if !t.has("cpus_per_gpu") {
		return 0
	}
	return count(t, "cpus_per_gpu")
}
