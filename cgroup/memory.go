package cgroup

import (
	"bytes"
	"os"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// pageCounts holds the lines of memory.stat that v1 and v2 both have, in bytes.
type pageCounts struct {
	anon, cache Value
	shared      Value // part of cache; v1 reports it from Linux 4.12
	// These are the kernel's page lists. Shared memory is on the anonymous lists, and
	// locked pages and ramfs files are on the unevictable one.
	activeAnon, inactiveAnon, unevictable Value
	swapCached                            Value // on the anonymous lists, but also in swap
	mapped, activeFile                    Value // mapped includes shared memory
}

// setMemory divides the job's pages into working memory and cache that the kernel can drop.
//
// It adds up the parts instead of subtracting the cache from the total. memory.stat
// can lag behind the total, and a growing cache would then look like working memory.
func (s *Stats) setMemory(p pageCounts) {
	// The lists include what anon and shared do not, but miss pages that are being moved or reclaimed.
	listed := Value{N: p.activeAnon.N + p.inactiveAnon.N + p.unevictable.N}.minus(p.swapCached)
	s.WorkingBytes = Value{N: max(p.anon.N+p.shared.N, listed.N), OK: p.anon.OK}
	s.CacheBytes = p.cache.minus(s.WorkingBytes.minus(p.anon))
	s.ReusedBytes = Value{N: min(max(p.mapped.minus(p.shared).N, p.activeFile.N), s.CacheBytes.N), OK: p.mapped.OK || p.activeFile.OK}
}

// parseMemoryStatV1 reads the total_ keys, because the others leave out the steps. v1 does not
// say how much of its kernel memory can be reclaimed, so none of it counts as working memory.
func parseMemoryStatV1(text []byte, s *Stats, withSwap bool) {
	text = text[max(bytes.Index(text, []byte("total_")), 0):]
	s.setMemory(pageCounts{
		anon: keyed(text, "total_rss"), cache: keyed(text, "total_cache"), shared: keyed(text, "total_shmem"),
		activeAnon: keyed(text, "total_active_anon"), inactiveAnon: keyed(text, "total_inactive_anon"), unevictable: keyed(text, "total_unevictable"),
		mapped: keyed(text, "total_mapped_file"), activeFile: keyed(text, "total_active_file"),
	})
	if withSwap {
		s.SwapBytes = keyed(text, "total_swap")
	}
}

func parseMemoryStatV2(text []byte, s *Stats) {
	var p pageCounts
	var kernel, reclaimable, sockets, kernelParts Value
	for line := range bytes.Lines(text) {
		switch key, value := kernelfile.Field(line); string(key) {
		case "anon":
			p.anon = number(value)
		case "file":
			p.cache = number(value)
		case "shmem":
			p.shared = number(value)
		case "active_anon":
			p.activeAnon = number(value)
		case "inactive_anon":
			p.inactiveAnon = number(value)
		case "unevictable":
			p.unevictable = number(value)
		case "file_mapped":
			p.mapped = number(value)
		case "active_file":
			p.activeFile = number(value)
		case "swapcached":
			p.swapCached = number(value)
		case "kernel": // from Linux 5.18; only this includes pipe buffers
			kernel = number(value)
		case "kernel_stack", "slab_unreclaimable", "percpu", "vmalloc":
			kernelParts.N += number(value).N
		case "pagetables": // from Linux 5.11
			s.PageTableBytes = number(value)
		case "slab_reclaimable":
			reclaimable = number(value)
		case "sock":
			sockets = number(value)
		case "hugetlb": // from Linux 6.13, if cgroup2 is mounted with memory_hugetlb_accounting
			s.HugePageBytes = number(value)
		}
	}
	s.setMemory(p)
	s.WorkingBytes.N += max(kernel.minus(reclaimable).N, kernelParts.N+s.PageTableBytes.N) + sockets.N + s.HugePageBytes.N
}

// openHugetlb adds the huge pages that the hugetlb controller counts, unless memory.stat has them.
// The controller has one file for each page size. It must be opened after memory.stat.
func (r *Reader) openHugetlb() {
	dir, suffix := r.group.dirs[hugetlb], "usage_in_bytes"
	if dir.V2 {
		suffix = "current"
	}
	var pages Value
	entries, _ := os.ReadDir(dir.Path) // if it has gone, the next Read reports that
	for _, entry := range entries {
		// This leaves out hugetlb.2MB.rsvd.current, which counts the same pages again.
		if parts := strings.Split(entry.Name(), "."); len(parts) == 3 && parts[0] == "hugetlb" && parts[2] == suffix {
			r.addFile(hugetlb, func(text []byte, _ *Stats) { pages = Value{N: pages.N + number(text).N, OK: true} }, entry.Name())
		}
	}
	r.readers = append(r.readers, func(s *Stats) {
		if !s.HugePageBytes.OK {
			s.HugePageBytes, s.WorkingBytes.N = pages, s.WorkingBytes.N+pages.N
		}
		pages = Value{}
	})
}
