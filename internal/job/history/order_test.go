package history

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/jobmon/jobmon/schema"
)

func ids(rows []*Row) (all []string) {
	for _, r := range rows {
		all = append(all, r.JobID)
	}
	return all
}

func TestThePagesOfAnOrderFitTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []*Row
		for i, su := range rapid.SliceOf(rapid.Ptr(rapid.SampledFrom([]float64{0, 1, 2}), true)).Draw(t, "costs") {
			rows = append(rows, &Row{JobID: strconv.Itoa(i), SU: su, end: time.Unix(int64(i%3), 0)})
		}
		order, reverse, n := rapid.SampledFrom(Orders()).Draw(t, "order"), rapid.Bool().Draw(t, "reverse"), rapid.IntRange(1, 8).Draw(t, "n")
		all := order.First(rows, reverse, 0)
		if got := order.First(rows, reverse, n); len(all) != len(rows) || !slices.Equal(got, all[:min(n, len(all))]) {
			t.Errorf("the first are %v, of %v", ids(got), ids(all))
		}
	})
}

func TestRowsThatLackTheKeyComeLast(t *testing.T) {
	rows := []*Row{{JobID: "none"}, {JobID: "hours", IdleCoreHours: new(9.0)}, {JobID: "1", IdleSU: new(1.0)}, {JobID: "2", IdleSU: new(2.0), Advice: &Hint{Code: "oom"}}}
	waste, _ := OrderNamed("idle_su")
	same(t, "by waste", ids(waste.First(rows, false, 0)), []string{"2", "1", "hours", "none"})
	same(t, "reversed", ids(waste.First(rows, true, 0)), []string{"1", "2", "hours", "none"})
	same(t, "by advice", ids(ByAdvice().First(rows, true, 1)), []string{"2"})
}

func TestSearch(t *testing.T) {
	rows := []*Row{
		{JobID: "7", JobName: "Train-large", UserID: "ada"}, {JobID: "8", JobName: "train", UserID: schema.Unknown},
		{JobID: "12", ArrayJobID: "10", ArrayIndex: new(4)},
	}
	for text, want := range map[string][]string{"TRAIN": {"7", "8"}, "ada train": {"7"}, "10_4": {"12"}, "x": nil, "": {"7", "8", "12"}} {
		var f Filter
		same(t, "error", f.Set("search", text, time.Now()), nil)
		same(t, text, ids(f.Select(rows)), want)
	}
}
