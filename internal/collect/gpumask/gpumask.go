// Package gpumask decides which of the driver's GPUs belong to a job. It interprets
// the variables that CUDA and ROCm obey as they do, because NVML and sysfs ignore them.
package gpumask

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Mask is what one process's environment says of its GPUs.
type Mask struct {
	// Visible is the value of CUDA_VISIBLE_DEVICES, if Set is true.
	Visible string `json:"visible,omitempty"`
	Set     bool   `json:"set,omitempty"`
	// ROCR is the value of ROCR_VISIBLE_DEVICES, if ROCRSet is true, and HIP is that of HIP_VISIBLE_DEVICES.
	ROCR    string `json:"rocr,omitempty"`
	ROCRSet bool   `json:"rocr_set,omitempty"`
	HIP     string `json:"hip,omitempty"`
	// Allocated is the scheduler's list. Its numbers are the whole node's, whatever a device cgroup hides.
	Allocated string `json:"allocated,omitempty"`
	// ByUnit is true if the scheduler numbers each MIG instance as a GPU.
	ByUnit bool `json:"slurm,omitempty"`
	// Numbering is that of Allocated. It is set only in a site's prologue, which sees every card.
	Numbering Numbering `json:"numbering,omitzero"`
}

// From reads the runtimes' own variables from an environment, as os.Environ gives it.
func From(environ []string) (m Mask) {
	for _, entry := range environ {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "CUDA_VISIBLE_DEVICES":
			m.Visible, m.Set = value, true
		case "ROCR_VISIBLE_DEVICES":
			m.ROCR, m.ROCRSet = value, true
		case "HIP_VISIBLE_DEVICES":
			m.HIP = value
		}
	}
	return m
}

// Narrows reports whether the mask restricts the GPUs. A mask that does not selects every GPU.
func (m Mask) Narrows() bool { return m.Set || m.ROCRSet || m.HIP != "" || m.Allocated != "" }

// AdmitsNone reports whether the mask selects no GPU, so that there is no need to ask the driver.
func (m Mask) AdmitsNone() bool {
	if !m.Set || m.Allocated != "" || m.ROCR != "" || m.HIP != "" {
		return false
	}
	first := words(m.Visible)[0]
	_, isIndex := index(first)
	return !isIndex && !isUUID(first)
}

// Unit is what a job can be given: a card, or a MIG instance of one.
type Unit struct {
	UUID string // empty for a card that is lost
	// Card is the card's index among those that may be opened, and CardUUID is its UUID.
	Card     int
	CardUUID string
	// Instance is "GI/CI" for a MIG instance.
	Instance string
	// Bus is the card's PCI address and File is its device file, where they are known.
	Bus, File string
}

// NamesUUID reports whether the mask can be resolved only with the cards' UUIDs.
func (m Mask) NamesUUID() bool { return slices.ContainsFunc(words(m.Visible), isUUID) }

// WhyNone says why masks select none of so many units. variable is the one that the runtime obeys.
func WhyNone(masks []Mask, variable string, units int) string {
	if slices.ContainsFunc(masks, func(m Mask) bool { return m.Numbering.Order == BusOrFile }) {
		return "the scheduler's GPU numbers may follow the PCI bus or the device files, which differ here; name the method in gres.conf's AutoDetect"
	}
	return fmt.Sprintf("%s names none of the %d that the driver shows", variable, units)
}

// Pick returns the indices in units of those of NVIDIA's GPUs that the mask selects.
func (m Mask) Pick(units []Unit) (picked []int) {
	list := words(m.Visible)
	allocated := words(m.Allocated)
	// A GPU that the job was given is its own even if the script has hidden it.
	switch {
	case !m.ForCUDA().Narrows(), m.Allocated != "" && len(allocated) == len(units):
		return matching(units, func(Unit) bool { return true })
	case m.Allocated != "" && (m.Visible == "" || containsAll(allocated, list)):
		if list = allocated; m.Numbering.Order != "" {
			return m.Numbering.pick(list, units)
		}
	}
	byUnit := m.ByUnit || slices.ContainsFunc(list, func(word string) bool {
		n, isIndex := index(word)
		return isIndex && n < len(units) && n > units[len(units)-1].Card
	})
	anyLost := slices.ContainsFunc(units, func(u Unit) bool { return u.UUID == "" })
	for _, word := range list {
		found := find(word, units, byUnit)
		if found == nil && (!anyLost || !isUUID(word)) {
			break // CUDA stops at the first entry that is no GPU
		}
		picked = append(picked, found...)
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}

// find resolves one entry.
func find(word string, units []Unit, byUnit bool) []int {
	if n, isIndex := index(word); isIndex {
		if byUnit && n < len(units) {
			return []int{n}
		}
		return matching(units, func(u Unit) bool { return u.Card == n })
	}
	if !isUUID(word) {
		return nil
	}
	var found []int
	same := func(u Unit) string { return u.CardUUID }
	if card, instance, isOld := strings.Cut(word[len("MIG-"):], "/"); isOld { // MIG-GPU-uuid/gi/ci
		found = matching(units, func(u Unit) bool { return hasPrefix(u.CardUUID, card) && u.Instance == instance })
	} else if hasPrefix(word, "MIG-") {
		found, same = matching(units, func(u Unit) bool { return hasPrefix(u.UUID, word) }), func(u Unit) string { return u.UUID }
	} else {
		found = matching(units, func(u Unit) bool { return hasPrefix(u.CardUUID, word) })
	}
	if slices.ContainsFunc(found, func(i int) bool { return same(units[i]) != same(units[found[0]]) }) {
		return nil // the prefix is ambiguous
	}
	return found
}

func matching(units []Unit, match func(Unit) bool) (places []int) {
	for i, u := range units {
		if match(u) {
			places = append(places, i)
		}
	}
	return places
}

// words splits a list at commas. It never returns an empty list.
func words(list string) []string {
	all := strings.Split(list, ",")
	for i, word := range all {
		all[i] = strings.TrimSpace(word)
	}
	return all
}

func containsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(list, word) })
}

func index(word string) (int, bool) {
	n, err := strconv.Atoi(word)
	return n, err == nil && n >= 0
}

func isUUID(word string) bool {
	return len(word) > len("GPU-") && (hasPrefix(word, "GPU-") || hasPrefix(word, "MIG-"))
}

func hasPrefix(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
