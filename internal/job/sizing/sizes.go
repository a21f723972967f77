package sizing

import "slices"

const (
	// Sizes are clearly different where nothing lies between two readings that are this far apart.
	sizeRatio = 2.5
	// A smaller size is worth a request of its own if it has this share of the runs.
	minSizeShare = 0.2
)

// Size is some of a kind's runs, and the request that would serve only them.
type Size struct {
	Runs int `json:"runs"`
	Request
	// The newest of them.
	JobID   string `json:"job_id"`
	JobName string `json:"job_name"`
}

// sizesOf divides runs by the first resource in which they clearly differ; nil if there is none.
func sizesOf(runs []*Run) (sizes []Size) {
	for _, of := range []resource{memory, cpus, walltime} {
		bounds := boundsOf(runs, of)
		if bounds == nil {
			continue
		}
		groups := make([][]*Run, len(bounds)+1)
		for _, r := range runs {
			i, _ := slices.BinarySearch(bounds, r.used(of))
			if !r.finished {
				i = len(bounds) // it may have been on its way there
			}
			groups[i] = append(groups[i], r)
		}
		for _, group := range groups {
			newest := group[len(group)-1]
			sizes = append(sizes, Size{len(group), ruleOf(group).request().on(modelOf(group).nodes), newest.id, newest.jobName})
		}
		break
	}
	return sizes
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
