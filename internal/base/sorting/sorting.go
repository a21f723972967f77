// Package sorting sorts for the code that jobmon links. Package slices compiles its algorithms again for
// each type of struct, which would add 230 KB to every logger's memory; package sort has one copy.
package sorting

import (
	"iter"
	"slices"
	"sort"
)

// Stable is [slices.SortStableFunc].
func Stable[T any](items []T, compare func(a, b T) int) {
	sort.SliceStable(items, func(i, j int) bool { return compare(items[i], items[j]) < 0 })
}

// Collect is [slices.SortedStableFunc].
func Collect[T any](items iter.Seq[T], compare func(a, b T) int) []T {
	all := slices.Collect(items)
	Stable(all, compare)
	return all
}
