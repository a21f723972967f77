package cgroup

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestEveryKindOfMemoryThatCannotBeGivenBack(t *testing.T) {
	const v1, v2 = "memory.usage_in_bytes", "memory.current"
	for name, c := range map[string]struct {
		usage, stat string
		more        map[string]string
		want        Stats
	}{
		"shared memory before Linux 4.12": {v1, "total_cache 800,total_rss 100,total_inactive_anon 300,total_active_anon 100,total_unevictable 0", nil,
			Stats{WorkingBytes: is(400), CacheBytes: is(500)}},
		"a locked file on v1": {v1, "total_cache 800,total_rss 100,total_shmem 0,total_active_anon 100,total_unevictable 300", nil,
			Stats{WorkingBytes: is(400), CacheBytes: is(500)}},
		"a locked file on v2": {v2, "anon 100,file 800,shmem 0,inactive_anon 100,unevictable 300", nil,
			Stats{WorkingBytes: is(400), CacheBytes: is(500)}},
		"locked anonymous and shared memory count once": {v2, "anon 100,file 800,shmem 300,inactive_anon 50,unevictable 350", nil,
			Stats{WorkingBytes: is(400), CacheBytes: is(500)}},
		"the swap cache can be dropped": {v2, "anon 100,file 500,swapcached 300,inactive_anon 400", nil,
			Stats{WorkingBytes: is(100), CacheBytes: is(500)}},
		"kernel memory, without cached inodes": {v2, "anon 100,kernel 700,kernel_stack 10,pagetables 40,sock 5,slab_reclaimable 600,slab_unreclaimable 20", nil,
			Stats{WorkingBytes: is(205), PageTableBytes: is(40)}},
		"kernel memory before Linux 5.11": {v2, "anon 100,kernel_stack 10,percpu 1,sock 5,slab_reclaimable 600,slab_unreclaimable 20,slab 620", nil,
			Stats{WorkingBytes: is(136)}},
		"a mapped file, beside mapped shared memory": {v2, "anon 100,file 800,shmem 200,file_mapped 500,active_file 50", nil,
			Stats{WorkingBytes: is(300), CacheBytes: is(600), ReusedBytes: is(300)}},
		"a file that is read again, on v1": {v1, "total_cache 800,total_rss 100,total_mapped_file 10,total_active_file 700", nil,
			Stats{WorkingBytes: is(100), CacheBytes: is(800), ReusedBytes: is(700)}},
		"huge pages in memory.stat": {v2, "anon 100,hugetlb 300", nil,
			Stats{WorkingBytes: is(400), HugePageBytes: is(300)}},
		"the hugetlb controller": {v2, "anon 100", map[string]string{"hugetlb.2MB.current": "200", "hugetlb.2MB.rsvd.current": "200", "hugetlb.1GB.current": "100", "hugetlb.1GB.max": "7"},
			Stats{WorkingBytes: is(400), HugePageBytes: is(300)}},
		"huge pages in both count once": {v2, "anon 100,hugetlb 300", map[string]string{"hugetlb.2MB.current": "300"},
			Stats{WorkingBytes: is(400), HugePageBytes: is(300)}},
		"the hugetlb controller on v1": {v1, "total_rss 100", map[string]string{"hugetlb.2MB.usage_in_bytes": "300", "hugetlb.2MB.max_usage_in_bytes": "900"},
			Stats{WorkingBytes: is(400), HugePageBytes: is(300)}},
	} {
		dir := t.TempDir()
		rig.WriteFiles(t, dir, map[string]string{c.usage: "1000\n", "memory.stat": strings.ReplaceAll(c.stat, ",", "\n") + "\n"})
		rig.WriteFiles(t, dir, c.more)
		r := open(t, dir)
		read(t, r) // nothing may carry over into the next reading
		c.want.MemoryBytes = is(1000)
		if diff := cmp.Diff(c.want, read(t, r)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
