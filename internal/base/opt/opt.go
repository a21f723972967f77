// Package opt does arithmetic on optional values: pointers that are nil when nothing was measured.
package opt

import "cmp"

// Or returns *p, or otherwise if p is nil.
func Or[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}

// Value returns *p, or zero if p is nil. It is for sums and thresholds: a view must not show that zero.
func Value[T any](p *T) (zero T) { return Or(p, zero) }

// Copy returns a pointer to a copy of *p. Keeping p itself would keep all that was allocated with it,
// such as a whole line or summary.
func Copy[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// Sum adds two values, ignoring a nil one. It returns nil only if both are nil.
func Sum[N int | uint64 | float64](a, b *N) *N {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

// AddTo is [Sum] in place, for totals of very many rows. The sum is never x itself.
func AddTo(sum **float64, x *float64) {
	switch {
	case x == nil:
	case *sum == nil:
		*sum = new(*x)
	default:
		**sum += *x
	}
}

// Max returns the higher of two values, ignoring a nil one.
func Max[N cmp.Ordered](a, b *N) *N {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}
