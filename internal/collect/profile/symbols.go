package profile

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/schema"
)

const (
	// readBudget bounds the bytes of symbol tables that are read at the start, and then in each hour.
	readBudget = 64 << 20
	// openCost is charged for each reading, so that the budget also bounds the calls to a metadata server.
	openCost = 256 << 10
	// minShare of the new samples must be at unknown places in a file before it is read.
	minShare   = 0.02
	maxSymbols = 2048
)

// A symbolCache holds the ranges of a file that samples have fallen in, in order.
type symbolCache struct {
	ranges []symbol
	absent bool // the file has no symbols that can be read
}

func (c *symbolCache) find(offset uint64) (name string, known bool) {
	i := sort.Search(len(c.ranges), func(i int) bool { return c.ranges[i].start > offset }) - 1
	if i >= 0 && offset < c.ranges[i].end {
		return c.ranges[i].name, true
	}
	return "", c.absent
}

func (c *symbolCache) add(found []symbol) {
	c.ranges = append(c.ranges, found...)
	sorting.Stable(c.ranges, func(a, b symbol) int { return cmp.Compare(a.start, b.start) })
	c.ranges = slices.Compact(c.ranges)
}

func (l location) code() cpukind.Code {
	if l.file == nil {
		return cpukind.Code{File: schema.FileUnknown}
	}
	name, _ := l.file.symbols.find(l.offset)
	return cpukind.Code{File: l.file.name, Function: name}
}

// A resolver finds the functions that samples fell in. It runs on the node, while the files still exist.
type resolver struct {
	spent    float64 // bytes of the budget
	refilled time.Time
	cached   []*file
	symbols  int // in those files' caches
}

// A lookup is the offsets in one file that are in no known range.
type lookup struct {
	file    *file
	pid     int // a process that maps it
	offsets []uint64
}

// resolve fills the caches for the threads' pending samples, as far as the budget allows.
func (r *resolver) resolve(threads []*thread, now time.Time) {
	r.spent, r.refilled = max(0, r.spent-readBudget*now.Sub(r.refilled).Hours()), now
	if r.symbols > maxSymbols {
		for _, f := range r.cached {
			f.symbols.ranges = nil
		}
		r.cached, r.symbols = nil, 0
	}
	lookups, samples := unknownOffsets(threads)
	for _, l := range lookups {
		if float64(len(l.offsets)) >= max(2, minShare*float64(samples)) {
			r.read(l)
		}
	}
}

// unknownOffsets returns the file with the most first, and the number of pending samples.
func unknownOffsets(threads []*thread) (lookups []lookup, samples int) {
	add := func(at location, pid int) {
		if at.file == nil || at.file.path == "" {
			return
		}
		if _, known := at.file.symbols.find(at.offset); known {
			return
		}
		i := slices.IndexFunc(lookups, func(l lookup) bool { return l.file == at.file })
		if i < 0 {
			i, lookups = len(lookups), append(lookups, lookup{file: at.file, pid: pid})
		}
		lookups[i].offsets = append(lookups[i].offsets, at.offset)
	}
	for _, t := range threads {
		samples += len(t.pending)
		for _, s := range t.pending {
			if add(s.at, t.process.pid); s.caller.file != nil && !s.caller.file.kind.IsWaiting() {
				add(s.caller, t.process.pid)
			}
		}
	}
	sorting.Stable(lookups, func(a, b lookup) int { return len(b.offsets) - len(a.offsets) })
	return lookups, samples
}

func (r *resolver) read(l lookup) {
	// One table may take half of what is left, so that a huge library leaves some for the others.
	allowed := (readBudget - r.spent) / 2
	if allowed < openCost {
		return
	}
	r.spent += openCost
	opened := l.file.open(l.pid)
	if opened == nil {
		l.file.symbols.absent = l.file.deleted // another process may yet lead to one that is not
		return
	}
	defer opened.Close()
	table, err := findSymbolTable(opened, readBudget/2)
	if l.file.symbols.absent = err != nil; err != nil || float64(table.size) > allowed {
		return
	}
	slices.Sort(l.offsets)
	offsets := slices.Compact(l.offsets)
	r.spent += float64(table.size + uint64(len(offsets))*maxSymbolBytes)
	found, err := table.lookUp(opened, offsets)
	if l.file.symbols.absent = err != nil; err != nil {
		return
	}
	before := len(l.file.symbols.ranges)
	if before == 0 {
		r.cached = append(r.cached, l.file)
	}
	l.file.symbols.add(found)
	r.symbols += len(l.file.symbols.ranges) - before
}
