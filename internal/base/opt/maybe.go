// Package opt owns the arithmetic of figures that are nil where they were not measured.
package opt

import "cmp"

// Or returns the figure, or otherwise if it is absent.
func Or[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}

// Value returns the figure, or zero if it is absent. It is for sums and
// thresholds: a view must not show that zero.
func Value[T any](p *T) (zero T) { return Or(p, zero) }

// Copy returns the figure in memory of its own. One that is kept in place keeps
// all that was allocated with it: a whole line, or a whole summary.
func Copy[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// Sum adds those of two figures that are present. It is absent only if both are.
func Sum[N int | uint64 | float64](a, b *N) *N {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

// Max is the higher of those of two figures that are present.
func Max[N cmp.Ordered](a, b *N) *N {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}
