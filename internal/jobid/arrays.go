package jobid

import (
	"cmp"
	"math"
	"slices"
)

// SplitArrays divides tasks that name one array into the arrays that had that
// id, the oldest first. Two arrays are apart by a long pause, and by a sign
// that it was more than a hold: another name, or an index that comes again.
func SplitArrays[T any](tasks []T, runOf func(T) Run) (arrays [][]T) {
	earliest, latest := math.Inf(1), math.Inf(-1)
	for _, task := range tasks {
		first := runOf(task).First
		earliest, latest = min(earliest, first), max(latest, first)
	}
	if latest-earliest <= longestPauseSec { // as nearly always, which saves sorting
		return [][]T{tasks}
	}
	tasks = slices.Clone(tasks)
	slices.SortStableFunc(tasks, func(a, b T) int { return cmp.Compare(runOf(a).First, runOf(b).First) })
	from, indices := 0, map[int]bool{}
	isRepeat := func(task T) bool { index := runOf(task).ArrayIndex; return index != nil && indices[*index] }
	for i, task := range tasks {
		run := runOf(task)
		if before := runOf(tasks[max(i-1, 0)]); before.First > 0 && run.First > before.First+longestPauseSec &&
			(run.HasAnotherName(before) || slices.ContainsFunc(tasks[i:], isRepeat)) {
			arrays, from = append(arrays, tasks[from:i]), i
			clear(indices)
		}
		if run.ArrayIndex != nil {
			indices[*run.ArrayIndex] = true
		}
	}
	return append(arrays, tasks[from:])
}
