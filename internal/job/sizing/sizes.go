package sizing

import (
	"maps"
	"slices"
)

const (
	// Sizes are clearly different where nothing lies between two readings that are this far apart.
	sizeRatio = 2.5
	// A smaller size is worth a request of its own if it has this share of the runs.
	minSizeShare = 0.2
)

// Size is some of a kind's runs, and the request that would serve only them.
type Size struct {
	Runs  int `json:"runs"`
	Nodes int `json:"num_nodes"`
	Request
	// The newest of them.
	JobID   string `json:"job_id"`
	JobName string `json:"job_name"`
}

// sizesOf returns nil unless runs clearly differ.
func sizesOf(runs []*Run) (sizes []Size) {
	for _, group := range divide(runs) {
		newest := group[len(group)-1]
		sizes = append(sizes, Size{len(group), newest.nodes, ruleOf(group).request().on(newest.nodes), newest.id, newest.jobName})
	}
	return sizes
}

// divide goes by the number of nodes, or else by the first resource in which runs clearly differ.
func divide(runs []*Run) (groups [][]*Run) {
	byNodes := map[int][]*Run{}
	for _, r := range runs {
		byNodes[r.nodes] = append(byNodes[r.nodes], r)
	}
	if len(byNodes) > 1 {
		return slices.SortedFunc(maps.Values(byNodes), func(a, b []*Run) int { return a[0].nodes - b[0].nodes })
	}
	for _, of := range []resource{memory, cpus, walltime} {
		bounds := boundsOf(runs, of)
		if bounds == nil {
			continue
		}
		groups = make([][]*Run, len(bounds)+1)
		for _, r := range runs {
			i, _ := slices.BinarySearch(bounds, r.used(of))
			if !r.finished {
				i = len(bounds) // it may have been on its way there
			}
			groups[i] = append(groups[i], r)
		}
		break
	}
	return groups
}

// boundsOf returns the highest reading of each size but the largest.
func boundsOf(runs []*Run, of resource) (bounds []float64) {
	var readings []float64
	for _, r := range runs {
		if r.isReading(of) && r.finished {
			readings = append(readings, r.used(of))
		}
	}
	slices.Sort(readings)
	// Any smaller gap is lost when a request is rounded.
	minGap := amounts{cpus: 2, memory: 256 << 20, walltime: 600}[of]
	for first, i := 0, 1; i < len(readings); i++ {
		low, high := readings[i-1], readings[i]
		if high >= sizeRatio*low && high-low >= minGap && float64(i-first) >= minSizeShare*float64(len(readings)) {
			bounds, first = append(bounds, low), i
		}
	}
	return bounds
}
