// Package parallel runs a function over many items on all cores. It returns the results in order, and
// keeps few of them in memory.
package parallel

import (
	"iter"
	"runtime"
	"sync"
)

// Map yields do(item) for each item, in the items' order. At most ahead results per core are waiting
// or in progress. If the loop ends early, Map returns when the calls in progress have finished.
func Map[In, Out any](items iter.Seq[In], ahead int, do func(In) Out) iter.Seq[Out] {
	return MapOn(runtime.GOMAXPROCS(0), items, ahead, do)
}

// MapOn is [Map] on the given number of cores.
func MapOn[In, Out any](cores int, items iter.Seq[In], ahead int, do func(In) Out) iter.Seq[Out] {
	type task struct {
		item   In
		result chan<- Out
	}
	return func(yield func(Out) bool) {
		tasks, results, stop := make(chan task, cores*ahead), make(chan chan Out, cores*ahead), make(chan struct{})
		var running sync.WaitGroup
		defer running.Wait()
		defer close(stop)
		running.Go(func() {
			defer close(results)
			defer close(tasks)
			for item := range items {
				result := make(chan Out, 1)
				select {
				case results <- result:
				case <-stop:
					return
				}
				select {
				case tasks <- task{item, result}:
				case <-stop:
					return
				}
			}
		})
		for range cores {
			running.Go(func() {
				for t := range tasks {
					select {
					case <-stop:
						return
					default:
						t.result <- do(t.item)
					}
				}
			})
		}
		for result := range results {
			if !yield(<-result) {
				return
			}
		}
	}
}
