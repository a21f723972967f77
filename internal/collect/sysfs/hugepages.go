package sysfs

import (
	"path/filepath"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// HugePages reads the node's pools of hugetlb pages, one for each page size. It never blocks.
type HugePages struct {
	buffer kernelfile.Buffer
	pools  []hugePagePool
}

type hugePagePool struct {
	pageBytes   uint64
	total, free *kernelfile.File
}

// OpenHugePages keeps the pools' files open. A kernel without hugetlb has no pools.
func (fs FS) OpenHugePages() *HugePages {
	h := &HugePages{}
	for _, dir := range entries(fs.path("sys/kernel/mm/hugepages"), "hugepages-") {
		kib, _ := kernelfile.Uint([]byte(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(dir), "hugepages-"), "kB")))
		// A file that does not open reads as 0.
		total, _ := kernelfile.OpenNonBlocking(filepath.Join(dir, "nr_hugepages"))
		free, _ := kernelfile.OpenNonBlocking(filepath.Join(dir, "free_hugepages"))
		h.pools = append(h.pools, hugePagePool{kib << 10, total, free})
	}
	return h
}

// UsedBytes returns the size of the huge pages that anyone on the node is using.
func (h *HugePages) UsedBytes() (used uint64) {
	for _, pool := range h.pools {
		if total := h.count(pool.total); total > 0 {
			used += (total - min(h.count(pool.free), total)) * pool.pageBytes
		}
	}
	return used
}

func (h *HugePages) count(file *kernelfile.File) uint64 {
	text, _ := h.buffer.Read(file)
	n, _ := kernelfile.Uint(text)
	return n
}

// Close releases the files.
func (h *HugePages) Close() {
	for _, pool := range h.pools {
		pool.total.Close()
		pool.free.Close()
	}
}
