package history

import (
	"cmp"
	"slices"
	"strings"
)

// An Order sorts rows by one key, with what deserves a look first.
type Order struct {
	// Names has the key's name, and then the JSON keys that stand for it.
	Names []string
	// A number sorts highest first, and a text as the alphabet does.
	number func(*Row) *float64
	text   func(a, b *Row) int
}

// Orders returns every order. The first is the usual one.
func Orders() []Order {
	number := func(names string, of func(*Row) *float64) Order {
		return Order{Names: strings.Fields(names), number: of}
	}
	text := func(names string, of func(*Row) string) Order {
		return Order{Names: strings.Fields(names), text: func(a, b *Row) int { return strings.Compare(of(a), of(b)) }}
	}
	return []Order{
		number("end t_end", func(r *Row) *float64 { return new(float64(r.end.Unix())) }),
		number("start t_start", func(r *Row) *float64 { return new(float64(r.start.Unix())) }),
		{Names: []string{"id", "job_id"}, text: byID},
		text("user user_id", func(r *Row) string { return r.UserID }),
		text("project", func(r *Row) string { return r.Project }),
		text("queue", func(r *Row) string { return r.Queue }),
		text("name job_name", func(r *Row) string { return r.JobName }),
		text("outcome", func(r *Row) string { return r.Outcome }),
		text("state", func(r *Row) string { return r.State }),
		number("nodes num_nodes", func(r *Row) *float64 { return scaled(&r.Nodes, 1) }),
		number("cpus ncpus", func(r *Row) *float64 { return scaled(r.NCPUs, 1) }),
		number("gpus ngpus", func(r *Row) *float64 { return scaled(r.NGPUs, 1) }),
		number("time duration_sec", func(r *Row) *float64 { return r.DurationSec }),
		number("efficiency cpu_booking_used_pct", func(r *Row) *float64 { return scaled(r.CPUBookingUsedPct, -1) }),
		number("memory mem_working_peak_bytes_max_node", func(r *Row) *float64 { return r.MemPeakBytes }),
		number("used cpu_core_hours", func(r *Row) *float64 { return r.CPUCoreHours }),
		number("reserved reserved_core_hours", func(r *Row) *float64 { return r.ReservedCoreHours }),
		number("idle idle_core_hours", func(r *Row) *float64 { return r.IdleCoreHours }),
		number("gpu-hours gpu_hours", func(r *Row) *float64 { return r.GPUHours }),
		number("cost su", func(r *Row) *float64 { return r.SU }),
		number("waste idle_su", func(r *Row) *float64 { return r.IdleSU }),
	}
}

// Sort puts rows that lack the key last, either way round. Those that have no
// cost then go by the core-hours that stand for it.
func (o Order) Sort(rows []*Row, reverse bool) {
	sign := 1
	if reverse {
		sign = -1
	}
	compare := func(a, b *float64) int {
		if a == nil || b == nil {
			return highestFirst(a, b)
		}
		return sign * highestFirst(a, b)
	}
	slices.SortFunc(rows, func(a, b *Row) (order int) {
		if o.text != nil {
			order = sign * o.text(a, b)
		} else {
			order = compare(o.number(a), o.number(b))
		}
		switch {
		case order != 0:
			return order
		case o.Names[0] == "cost":
			order = compare(a.ReservedCoreHours, b.ReservedCoreHours)
		case o.Names[0] == "waste":
			order = compare(a.IdleCoreHours, b.IdleCoreHours)
		}
		return cmp.Or(order, b.end.Compare(a.end), byID(a, b), strings.Compare(a.Path, b.Path))
	})
}

// byID puts 9 before 10, and an array's tasks by their indices.
func byID(a, b *Row) int {
	x, y := cmp.Or(a.ArrayJobID, a.JobID), cmp.Or(b.ArrayJobID, b.JobID)
	digits := func(id string) int { return len(id) - len(strings.TrimLeft(id, "0123456789")) }
	return cmp.Or(digits(x)-digits(y), strings.Compare(x, y), highestFirst(b.ArrayIndex, a.ArrayIndex))
}

// highestFirst puts what is absent last.
func highestFirst[N int | float64](a, b *N) int {
	switch {
	case a != nil && b != nil:
		return cmp.Compare(*b, *a)
	case a != nil:
		return -1
	case b != nil:
		return 1
	}
	return 0
}

func scaled[N int | float64](n *N, factor float64) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n) * factor)
}
