package billing

import (
	"fmt"
	"math"
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// The values of Slurm's PriorityFlags that change billing.
const (
	maxTRES     = "MAX_TRES"
	maxTRESGRES = "MAX_TRES_GRES"
)

// The parts of a GPU that a job can book.
const shard, mps = "shard", "mps"

const mib, gib = 1 << 20, 1 << 30

// tres is a partition's TRESBillingWeights.
type tres struct {
	flag             string // "" for the sum
	cpu, perMiB, gpu float64
	node, shard, mps float64
	typedGPU         float64 // of GRES/gpu:TYPE
	licenses         float64 // those that the rates say a job holds, weighted
	gpuTypesDiffer   bool
}

func (t tres) lacks(booked schema.SUInputs) string {
	switch {
	case t.cpu > 0 && booked.NCPUs == nil:
		return lacksCPUs
	case t.perMiB > 0 && booked.MemBytes == nil:
		return lacksMemory
	case t.gpu+t.typedGPU > 0 && booked.NGPUs == nil:
		return lacksGPUs
	case t.gpuTypesDiffer && *booked.NGPUs > 0:
		return "the type of GPU booked is not recorded, and the weights differ by type; keep only that type's weight in the rates"
	}
	return ""
}

// term is one weighted resource.
type term struct {
	resource       string
	amount, weight float64
}

func (t term) value() float64 { return t.amount * t.weight }

func (t term) isGRES() bool { return t.resource == GPU || t.resource == shard || t.resource == mps }

// terms returns the terms of which only the largest counts, and the terms that are added to it.
func (t tres) terms(r Request) (largest, added []term) {
	for _, each := range [...]term{
		{CPU, r.CPUs, t.cpu}, {Memory, r.MemBytes / mib, t.perMiB}, {GPU, r.GPUs, t.gpu}, {GPU, r.GPUs, t.typedGPU},
		{shard, r.shards, t.shard}, {mps, r.mps, t.mps}, {node, r.Nodes, t.node}, {license, 1, t.licenses},
	} {
		switch {
		case each.value() == 0:
		case t.flag == "" || each.resource == license || each.isGRES() && t.flag == maxTRESGRES:
			added = append(added, each)
		default:
			largest = append(largest, each)
		}
	}
	return largest, added
}

func (t tres) units(r Request) units {
	largest, added := t.terms(r)
	top := term{resource: CPU}
	for _, each := range largest {
		if each.value() > top.value() {
			top = each
		}
	}
	sum := top.value()
	for _, each := range added {
		if sum += each.value(); each.value() > top.value() {
			top = each
		}
	}
	if top.isGRES() {
		top.resource = GPU
	}
	return units{charged: math.Floor(sum), exact: sum, setBy: top.resource} // Slurm stores billing as an integer
}

func (t tres) explain(r Request) string {
	largest, added := t.terms(r)
	parts := formatTerms(added)
	if len(largest) > 0 {
		parts = append([]string{"max(" + strings.Join(formatTerms(largest), ", ") + ")"}, parts...)
	}
	if len(parts) == 0 {
		return "billing 0"
	}
	u, calculation := t.units(r), strings.Join(parts, " + ")
	if u.exact != u.charged {
		calculation += " = " + formatTerm(u.exact) + ", rounded down"
	}
	return fmt.Sprintf("billing %s (%s)", formatTerm(u.charged), calculation)
}

func formatTerms(terms []term) (texts []string) {
	for _, t := range terms {
		text := counted(t.amount, map[string]string{CPU: "CPU", GPU: "GPU", node: "node", shard: "shard", mps: "MPS share"}[t.resource]) + " x " + formatTerm(t.weight)
		switch t.resource {
		case Memory:
			text = formatTerm(t.amount/1024) + " GiB x " + formatTerm(t.weight*1024)
		case license:
			text = formatTerm(t.weight) + " for licenses"
		}
		texts = append(texts, text)
	}
	return texts
}
