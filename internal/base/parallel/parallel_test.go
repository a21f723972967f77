package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func counting(made *atomic.Int64) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; yield(i); i++ {
			made.Add(1)
		}
	}
}

// The first items wait for each other, so this ends only if each has a core of its own.
func TestAllCoresWorkAndTheOrderIsKept(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var together sync.WaitGroup
	together.Add(4)
	var made, busy atomic.Int64
	next := 0
	for square := range Map(counting(&made), 2, func(i int) int {
		busy.Add(1)
		defer busy.Add(-1)
		if i < 4 {
			together.Done()
			together.Wait()
		}
		return i * i
	}) {
		if ahead := made.Load() - int64(next); square != next*next || ahead > 4*2+2 {
			t.Fatalf("result %d is %d, with %d items ahead", next, square, ahead)
		}
		if next++; next == 1000 {
			break
		}
	}
	if busy.Load() != 0 {
		t.Error("work goes on after the loop")
	}
}
