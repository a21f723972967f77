package cgroup

import (
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// ErrGone means that the cgroup has been removed since the Reader was opened.
var ErrGone = errors.New("the cgroup is gone")

// noLimit is the lowest value that means "unlimited" on v1. The exact value depends on the page size.
const noLimit = 1 << 62

// A Reader reads a Group through files that it keeps open. It is not safe for
// concurrent use.
type Reader struct {
	group   Group
	buffer  kernelfile.Buffer
	files   []*kernelfile.File
	limits  map[string]*kernelfile.File // by name
	readers []func(*Stats)
	oom     *oomCounter
	devices blockDevices
	gone    bool

	hasCPUStat bool
}

// Open returns a Reader of the given controllers. What cannot be opened is
// absent from its readings.
func (g Group) Open(wanted ...Controller) *Reader {
	r := &Reader{group: g, limits: map[string]*kernelfile.File{}}
	r.devices = blockDevices{sysroot: g.sysroot, byID: map[string]*blockDevice{}}
	for _, c := range wanted {
		switch dir := g.dirs[c]; {
		case dir.Path == "":
		case dir.V2:
			r.openV2(c)
		default:
			r.openV1(c)
		}
		if c == Memory && g.dirs[Memory].Path != "" && g.dirs[hugetlb].Path != "" {
			r.openHugetlb()
		}
	}
	return r
}

// Read fills s, reusing its slice. With [ErrGone], s has the final OOMKills
// if they can be known.
func (r *Reader) Read(s *Stats) error {
	*s = Stats{PerCPUNsec: s.PerCPUNsec[:0]}
	r.gone = false
	for _, read := range r.readers {
		read(s)
	}
	if r.gone {
		return ErrGone
	}
	return nil
}

// Limits reads the cpuset and the memory limit, which seldom change.
func (r *Reader) Limits() Limits {
	var limits Limits
	if dir := r.group.dirs[Cpuset]; dir.Path != "" {
		for _, name := range Cpuset.markerFiles(dir.V2) {
			if limits.CPUs = kernelfile.CPUList(r.readLimit(dir.Path, name)); limits.CPUs != nil {
				break
			}
		}
	}
	if dir := r.group.dirs[Memory]; dir.Path != "" {
		name := "memory.limit_in_bytes"
		if dir.V2 {
			name = "memory.max"
		}
		if n, ok := kernelfile.Uint(r.readLimit(dir.Path, name)); ok && n < noLimit {
			limits.MemoryBytes = Value{N: n, OK: true}
		}
	}
	return limits
}

// readLimit reads a file and keeps it open. It returns nothing for a file that cannot be read.
func (r *Reader) readLimit(dir, name string) []byte {
	if r.limits[name] == nil {
		f, err := kernelfile.Open(filepath.Join(dir, name))
		if err != nil {
			return nil
		}
		r.limits[name], r.files = f, append(r.files, f)
	}
	text, _ := r.buffer.Read(r.limits[name])
	return text
}

// PIDs returns the job's processes in order. It visits every cgroup below the
// job's, since Slurm keeps none at the job level, and so costs far more than Read.
func (r *Reader) PIDs() []int {
	var pids []int
	if top := r.group.dirs[Procs].Path; top != "" {
		walk(top, func(dir string) {
			text, _ := r.buffer.ReadPath(filepath.Join(dir, "cgroup.procs"))
			for word, rest := kernelfile.Field(text); len(word) > 0; word, rest = kernelfile.Field(rest) {
				if pid, _ := kernelfile.Uint(word); pid > 0 && pid <= math.MaxInt32 { // 0 is in another PID namespace
					pids = append(pids, int(pid))
				}
			}
		})
	}
	if r.oom != nil {
		r.oom.count()
	}
	slices.Sort(pids)
	return slices.Compact(pids)
}

// Close releases the Reader's files.
func (r *Reader) Close() {
	for _, f := range r.files {
		f.Close()
	}
	if r.oom != nil {
		r.oom.close()
	}
}

// addFile opens the first of names that exists, and passes its text to parse at each Read. It reports
// whether any of them could be opened.
func (r *Reader) addFile(c Controller, parse func(text []byte, s *Stats), names ...string) bool {
	read := r.buffer.Read
	if c == IO {
		read = r.buffer.ReadLines // a line for each device
	}
	return r.addFileIn(r.group.dirs[c].Path, read, parse, names...)
}

func (r *Reader) addFileIn(dir string, read func(*kernelfile.File) ([]byte, error), parse func([]byte, *Stats), names ...string) bool {
	for _, name := range names {
		f, err := kernelfile.OpenNonBlocking(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		r.files = append(r.files, f)
		r.readers = append(r.readers, func(s *Stats) {
			text, err := read(f)
			if err == nil {
				parse(text, s)
			}
			r.gone = r.gone || errors.Is(err, syscall.ENODEV) || errors.Is(err, fs.ErrNotExist)
		})
		return true
	}
	return false
}

// skipLastFileIf skips the file that was added last in each Read for which known returns true. known
// must then have filled in that file's values.
func (r *Reader) skipLastFileIf(known func(s *Stats) bool) {
	read := r.readers[len(r.readers)-1]
	r.readers[len(r.readers)-1] = func(s *Stats) {
		if !known(s) {
			read(s)
		}
	}
}

func number(text []byte) Value { return valueOf(kernelfile.Uint(text)) }

func keyed(text []byte, key string) Value { return valueOf(kernelfile.Keyed(text, key)) }
