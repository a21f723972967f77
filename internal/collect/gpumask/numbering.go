package gpumask

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/sorting"
)

// Numbering says which cards a scheduler's numbers stand for. Its zero value is the driver's order.
type Numbering struct {
	Order string `json:"order,omitempty"`
	// Files lists the device files of the cards that are counted, with commas. Empty is all of them.
	Files string `json:"files,omitempty"`
}

// The orders in which a scheduler may count.
const (
	ByBus    = "bus"    // by PCI address
	ByFile   = "file"   // by the number of the device file
	AsListed = "listed" // as in Files
	// BusOrFile is one of those two. Where they disagree, no card is picked, since it might be another job's.
	BusOrFile = "bus-or-file"
)

// pick returns the indices in units that numbers stand for.
func (n Numbering) pick(numbers []string, units []Unit) (picked []int) {
	if n.Order == BusOrFile {
		picked = Numbering{ByBus, n.Files}.pick(numbers, units)
		if !slices.Equal(picked, Numbering{ByFile, n.Files}.pick(numbers, units)) {
			return nil
		}
		return picked
	}
	counted := n.count(units)
	for _, word := range numbers {
		if i, isIndex := index(word); isIndex && i < len(counted) && counted[i] >= 0 {
			picked = append(picked, counted[i])
		}
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}

// count returns the indices in units in the scheduler's order, with -1 for a listed card that is missing.
func (n Numbering) count(units []Unit) (counted []int) {
	files := words(n.Files)
	if n.Order == AsListed {
		for _, file := range files {
			// A card's file is listed again for each of its MIG instances.
			left := slices.DeleteFunc(matching(units, func(u Unit) bool { return u.File == file }),
				func(i int) bool { return slices.Contains(counted, i) })
			counted = append(counted, append(left, -1)[0])
		}
		return counted
	}
	counted = matching(units, func(u Unit) bool { return n.Files == "" || slices.Contains(files, u.File) })
	sorting.Stable(counted, func(i, j int) int {
		a, b := units[i], units[j]
		if n.Order == ByBus {
			return cmp.Compare(a.Bus, b.Bus)
		}
		return cmp.Or(cmp.Compare(len(a.File), len(b.File)), cmp.Compare(a.File, b.File)) // nvidia9 is before nvidia10
	})
	return counted
}
