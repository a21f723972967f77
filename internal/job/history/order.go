package history

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
)

// An Order sorts rows by one key, with what deserves a look first.
type Order struct {
	// Names has the key's name, and then the JSON keys that stand for it.
	Names []string
	// A number sorts highest first, and a text as the alphabet does. With neither, rows go by id.
	// Rows with no cost go by the core-hours that stand for it, which is the fallback.
	number, fallback func(*Row) float64
	text             func(*Row) string
}

// Orders returns every order. The first is the usual one.
func Orders() []Order {
	number := func(names string, of func(*Row) float64) Order {
		return Order{Names: strings.Fields(names), number: of}
	}
	text := func(names string, of func(*Row) string) Order { return Order{Names: strings.Fields(names), text: of} }
	reserved, idle := func(r *Row) float64 { return value(r.ReservedCoreHours) }, func(r *Row) float64 { return value(r.IdleCoreHours) }
	return []Order{
		number("end t_end", func(r *Row) float64 { return float64(r.end.Unix()) }),
		number("start t_start", func(r *Row) float64 { return float64(r.start.Unix()) }),
		{Names: []string{"id", "job_id"}},
		text("user user_id", func(r *Row) string { return r.UserID }),
		text("project", func(r *Row) string { return r.Project }),
		text("queue", func(r *Row) string { return r.Queue }),
		text("name job_name", func(r *Row) string { return r.JobName }),
		text("outcome", func(r *Row) string { return r.Outcome }),
		text("state", func(r *Row) string { return r.State }),
		number("nodes num_nodes", func(r *Row) float64 { return float64(r.Nodes) }),
		number("cpus ncpus", func(r *Row) float64 { return value(r.NCPUs) }),
		number("gpus ngpus", func(r *Row) float64 { return value(r.NGPUs) }),
		number("time duration_sec", func(r *Row) float64 { return value(r.DurationSec) }),
		number("efficiency cpu_booking_used_pct", func(r *Row) float64 { return -value(r.CPUBookingUsedPct) }),
		number("work cpu_work_pct", func(r *Row) float64 { return -value(cmp.Or(r.CPUWorkPct, r.CPUBookingUsedPct)) }),
		number("gpu gpu_util_pct_avg", func(r *Row) float64 { return -value(r.GPUUtilPctAvg) }),
		number("memory mem_working_peak_bytes_max_node", func(r *Row) float64 { return value(r.MemPeakBytes) }),
		number("memory-use mem_limit_used_pct", func(r *Row) float64 { return value(r.MemLimitUsedPct) }),
		number("used cpu_core_hours", func(r *Row) float64 { return value(r.CPUCoreHours) }),
		number("reserved reserved_core_hours", reserved),
		number("idle idle_core_hours", idle),
		number("gpu-hours gpu_hours", func(r *Row) float64 { return value(r.GPUHours) }),
		number("energy energy_kwh", func(r *Row) float64 { return value(r.EnergyKWh) }),
		{Names: []string{"cost", "su"}, number: func(r *Row) float64 { return value(r.SU) }, fallback: reserved},
		{Names: []string{"waste", "idle_su"}, number: func(r *Row) float64 { return value(r.IdleSU) }, fallback: idle},
	}
}

// ByAdvice puts rows with the same first piece of advice together, and those with none last.
func ByAdvice() Order {
	return Order{Names: []string{"advice"}, text: func(r *Row) string { return opt.Value(r.Advice).Code }}
}

// OrderNamed returns the one of [Orders] that has a name.
func OrderNamed(name string) (order Order, found bool) {
	for _, order := range Orders() {
		if slices.Contains(order.Names, name) {
			return order, true
		}
	}
	return order, false
}

// value is NaN for a number that is absent.
func value[N int | float64](n *N) float64 {
	if n == nil {
		return math.NaN()
	}
	return float64(*n)
}

// First returns the first n of rows, in order; all of them if n is 0.
func (o Order) First(rows []*Row, reverse bool, n int) []*Row {
	ranking := NewRanking[*Row](o, reverse, n)
	for _, r := range slices.Backward(rows) { // the latest, which the usual order wants, tend to be last
		ranking.Add(r, r)
	}
	return slices.Collect(ranking.Sorted())
}

// A Ranking keeps something of each of the first rows in an order, and not the rows themselves.
// Rows that lack the key come last, either way round.
type Ranking[T any] struct {
	order Order
	sign  int
	limit int
	kept  []ranked[T]
	full  bool // the first limit of kept are in order
}

type ranked[T any] struct {
	sortKey
	item T
}

type sortKey struct {
	number, fallback float64
	text, id         string
	end              int64
	index            int
}

// NewRanking returns one that keeps the first limit rows; all of them if limit is 0.
func NewRanking[T any](order Order, reverse bool, limit int) *Ranking[T] {
	k := &Ranking[T]{order: order, sign: 1, limit: cmp.Or(limit, math.MaxInt)}
	if reverse {
		k.sign = -1
	}
	return k
}

// Add offers what stands for a row.
func (k *Ranking[T]) Add(r *Row, item T) {
	key := sortKey{id: cmp.Or(r.ArrayJobID, r.JobID), index: opt.Or(r.ArrayIndex, math.MaxInt), end: r.end.Unix()}
	if o := &k.order; o.number != nil {
		if key.number = float64(k.sign) * o.number(r); o.fallback != nil {
			key.fallback = float64(k.sign) * o.fallback(r)
		}
	} else if o.text != nil {
		if key.text = o.text(r); key.text == "" {
			key.number = math.NaN()
		}
	}
	if k.full && k.compare(&key, &k.kept[k.limit-1].sortKey) >= 0 {
		return
	}
	if k.kept = append(k.kept, ranked[T]{key, item}); len(k.kept)/2 >= k.limit {
		k.sort()
	}
}

// Sorted yields what is kept, in order, as often as it is asked to.
func (k *Ranking[T]) Sorted() iter.Seq[T] {
	k.sort()
	return func(yield func(T) bool) {
		for i := range k.kept {
			if !yield(k.kept[i].item) {
				return
			}
		}
	}
}

func (k *Ranking[T]) sort() {
	slices.SortFunc(k.kept, func(a, b ranked[T]) int { return k.compare(&a.sortKey, &b.sortKey) })
	if k.full = len(k.kept) >= k.limit; k.full {
		k.kept = k.kept[:k.limit]
	}
}

// compare relies on cmp.Compare taking NaN for the least number.
func (k *Ranking[T]) compare(a, b *sortKey) int {
	if k.order.number == nil && k.order.text == nil {
		return cmp.Or(k.sign*byID(a, b), cmp.Compare(b.end, a.end))
	}
	if order := cmp.Or(cmp.Compare(b.number, a.number), cmp.Compare(b.fallback, a.fallback), k.sign*strings.Compare(a.text, b.text), cmp.Compare(b.end, a.end)); order != 0 {
		return order
	}
	return byID(a, b)
}

// byID puts 9 before 10, and an array's tasks by their indices.
func byID(a, b *sortKey) int {
	digits := func(id string) int { return len(id) - len(strings.TrimLeft(id, "0123456789")) }
	return cmp.Or(digits(a.id)-digits(b.id), strings.Compare(a.id, b.id), cmp.Compare(a.index, b.index))
}
