package gpumask

import (
	"cmp"
	"slices"
)

// ForCUDA returns the mask without the variables that only ROCm obeys.
func (m Mask) ForCUDA() Mask {
	m.ROCR, m.ROCRSet, m.HIP = "", false, ""
	return m
}

// PickROCm is [Mask.Pick] for AMD's GPUs, given in the kernel's order. ROCR_VISIBLE_DEVICES chooses among
// them and reorders them. HIP_VISIBLE_DEVICES, or else CUDA_VISIBLE_DEVICES, then chooses among the result.
func (m Mask) PickROCm(units []Unit) []int {
	inner := cmp.Or(m.HIP, m.Visible)
	outer := inner
	if m.ROCRSet {
		outer = m.ROCR
	}
	picked := matching(units, func(Unit) bool { return true })
	// A GPU that the job was given is its own even if the script has hidden it.
	switch allocated := words(m.Allocated); {
	case m.Allocated == "":
	case len(allocated) == len(units):
		return picked
	case outer == "" || containsAll(allocated, words(outer)):
		if m.Numbering.Order != "" {
			return m.Numbering.pick(allocated, units)
		}
		return slices.Sorted(slices.Values(narrow(picked, m.Allocated, units)))
	}
	if m.ROCRSet {
		picked = narrow(picked, m.ROCR, units)
	}
	// Slurm can give both variables the same list, which counts once: the job has those cards, though HIP may miss them.
	if inner != "" && (!m.ROCRSet || inner != m.ROCR) {
		picked = narrow(picked, inner, units)
	}
	return slices.Sorted(slices.Values(picked))
}

// narrow returns those of from that list names, in its order. An entry that is invalid, ambiguous or
// repeated ends the list.
func narrow(from []int, list string, units []Unit) (picked []int) {
	for _, word := range words(list) {
		found := slices.DeleteFunc(slices.Clone(from), func(i int) bool { return !isUUID(word) || !hasPrefix(units[i].UUID, word) })
		if n, isIndex := index(word); isIndex && n < len(from) {
			found = from[n : n+1]
		}
		if len(found) != 1 || slices.Contains(picked, found[0]) {
			break
		}
		picked = append(picked, found[0])
	}
	return picked
}
