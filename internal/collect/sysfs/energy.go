package sysfs

import (
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
)

// EnergyUse is the energy of a node's parts, in microjoules. What has no counter is nil.
type EnergyUse struct {
	// Node includes all the others, and CPU includes DRAM.
	Node, CPU, DRAM, Accelerators *uint64
	// Caveat says why the totals may be too low.
	Caveat string
}

// Energy reads a node's counters of energy.
type Energy interface {
	Read(now time.Time, thorough bool) (EnergyUse, error)
	Path() string
	Close()
}

// OpenEnergy prefers a Cray's counters to RAPL, since they cover the whole node and need no root.
func (fs FS) OpenEnergy() (Energy, error) {
	if cray := fs.openCray(); cray != nil {
		return cray, nil
	}
	return fs.openRAPL()
}

func add(sum *uint64, n uint64) *uint64 { return opt.Sum(sum, &n) }
