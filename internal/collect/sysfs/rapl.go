package sysfs

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

const (
	// likelyWatts is about the most that a package draws.
	likelyWatts = 500
	// impossibleWatts is used to tell a counter that was reset from one that wrapped.
	impossibleWatts = 5000
)

// rapl reads the energy of CPU packages and DRAM. From Linux 5.10 only root can open its counters, so they are kept open.
type rapl struct {
	reader
	zones  []*zone
	caveat string
}

type zone struct {
	file        *kernelfile.File
	dram        bool
	wrapsAt     uint64 // 0 if unknown
	total, last uint64
	read        time.Time
}

// openRAPL opens each package's zone and each DRAM zone. The others overlap
// them: core and uncore lie within a package, psys holds the whole board, and
// the MMIO interface repeats the packages.
func (fs FS) openRAPL() (Energy, error) {
	e := &rapl{}
	for _, family := range []string{"intel-rapl:", "intel-rapl-mmio:"} { // AMD's zones have the first name too
		if err := e.open(fs.path(e.Path()), family, map[string]bool{}); err != nil {
			e.Close()
			return nil, err
		}
		if e.zones != nil {
			return e, nil
		}
	}
	return nil, kernelfile.Absent("/sys/class/powercap has no RAPL package", "on a physical x86 node, load the module intel_rapl_msr")
}

// open looks in dir and below it. A nested zone is listed in both places.
func (e *rapl) open(dir, family string, seen map[string]bool) error {
	for _, path := range entries(dir, family) {
		if seen[filepath.Base(path)] {
			continue
		}
		seen[filepath.Base(path)] = true
		if name := e.text(path, "name"); name == "dram" || strings.HasPrefix(name, "package-") {
			file, err := kernelfile.Open(filepath.Join(path, "energy_uj"))
			if errors.Is(err, fs.ErrPermission) {
				return kernelfile.Fixable("only root can read RAPL's energy_uj", "start jobmon from the site's prologue")
			} else if err != nil {
				return kernelfile.Fixable(err.Error(), "check the module intel_rapl_msr")
			}
			wrapsAt, _ := e.number(filepath.Join(path, "max_energy_range_uj")) // a wrap is then not counted
			e.zones = append(e.zones, &zone{file: file, dram: name == "dram", wrapsAt: wrapsAt})
		}
		if err := e.open(path, family, seen); err != nil {
			return err
		}
	}
	return nil
}

// Read returns the energy so far. It fails if any zone fails, because a partial sum would look like the total.
func (e *rapl) Read(now time.Time, _ bool) (EnergyUse, error) {
	var use EnergyUse
	var failure error
	for _, z := range e.zones {
		text, err := e.buffer.Read(z.file)
		if n, ok := kernelfile.Uint(text); !ok {
			failure = kernelfile.Fixable(cmp.Or(err, errors.New("a RAPL zone gives no number")).Error(), "check the module intel_rapl_msr")
		} else if !z.observe(n, now) {
			e.caveat = "a counter was reset, or was not read for so long that it may have wrapped twice: " +
				"the total is a lower bound; a shorter --interval prevents the latter"
		}
		if use.CPU = add(use.CPU, z.total); z.dram {
			use.DRAM = add(use.DRAM, z.total)
		}
	}
	use.Caveat = e.caveat
	return use, failure
}

// observe reports false if some energy may have gone uncounted.
func (z *zone) observe(n uint64, now time.Time) (exact bool) {
	last, gap, first := z.last, now.Sub(z.read).Seconds(), z.read.IsZero()
	if z.last, z.read = n, now; first {
		return true
	}
	increase := n - last
	if n < last {
		increase += z.wrapsAt
		if last > z.wrapsAt || increase > z.wrapsAt/2 && float64(increase) > impossibleWatts*1e6*max(gap, 1) {
			return false
		}
	}
	z.total += increase
	return gap < 60 || gap*likelyWatts*1e6 < float64(z.wrapsAt)
}

// Path returns the zones' directory.
func (e *rapl) Path() string { return "/sys/class/powercap" }

// Close releases the files.
func (e *rapl) Close() {
	for _, z := range e.zones {
		z.file.Close()
	}
}
