package sysfs

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

const (
	crayDir = "/sys/cray/pm_counters"
	// The counters are refreshed about ten times a second. After this long without that, they are stale.
	crayStaleAfter = 5 * time.Second
	// impossibleNodeWatts tells a counter that was reset from one that is wrong.
	impossibleNodeWatts = 20_000
)

// crayEnergy reads the pm_counters of an HPE Cray node, which any user may read.
type crayEnergy struct {
	reader
	counters  []*crayCounter
	freshness *kernelfile.File

	last          [2]uint64 // of the freshness and the node's energy
	read, changed time.Time
}

type crayCounter struct {
	name   string
	file   *kernelfile.File
	joules resettableCounter
}

// crayFiles returns the counters of energy. Those for each socket, such as cpu0_energy, repeat cpu_energy.
func (fs FS) crayFiles() (paths []string) {
	for _, path := range entries(fs.path(crayDir), "") {
		name := filepath.Base(path)
		if name == "energy" || name == "cpu_energy" || name == "memory_energy" || strings.HasPrefix(name, "accel") && strings.HasSuffix(name, "_energy") {
			paths = append(paths, path)
		}
	}
	return paths
}

// openCray returns nil if the node has no such counters.
func (fs FS) openCray() *crayEnergy {
	e := &crayEnergy{}
	for _, path := range fs.crayFiles() {
		if file, err := kernelfile.Open(path); err == nil {
			e.counters = append(e.counters, &crayCounter{name: filepath.Base(path), file: file})
		}
	}
	if e.counters == nil {
		return nil
	}
	e.freshness, _ = kernelfile.Open(fs.path(crayDir + "/freshness")) // without it, the node's energy tells
	return e
}

// Read returns the energy so far. A line is "1234 J 1700000000000000 us".
func (e *crayEnergy) Read(now time.Time, _ bool) (use EnergyUse, failure error) {
	const fix = "tell the site that the node's power monitoring has stopped"
	limit := maxIncrease(impossibleNodeWatts, e.read, now)
	text, _ := e.buffer.Read(e.freshness)
	var state [2]uint64
	state[0], _ = kernelfile.Uint(text)
	for _, c := range e.counters {
		text, err := e.buffer.Read(c.file)
		n, ok := kernelfile.Uint(text)
		if !ok {
			failure = kernelfile.Fixable(cmp.Or(err, errors.New(crayDir+"/"+c.name+" gives no number")).Error(), fix)
			continue
		}
		c.joules.observe(n, limit)
		switch micro := c.joules.total * 1e6; c.name {
		case "energy":
			use.Node, state[1] = &micro, n
		case "memory_energy":
			use.DRAM = &micro
			fallthrough
		case "cpu_energy":
			use.CPU = add(use.CPU, micro)
		default:
			use.Accelerators = add(use.Accelerators, micro)
		}
	}
	if state != e.last || e.read.IsZero() {
		e.last, e.changed = state, now
	} else if now.Sub(e.changed) > crayStaleAfter {
		failure = kernelfile.Fixable(crayDir+" is no longer refreshed", fix)
	}
	e.read = now
	return use, failure
}

// Path returns the counters' directory.
func (e *crayEnergy) Path() string { return crayDir }

// Close releases the files.
func (e *crayEnergy) Close() {
	e.freshness.Close()
	for _, c := range e.counters {
		c.file.Close()
	}
}
