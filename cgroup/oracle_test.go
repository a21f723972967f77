package cgroup

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/containerd/cgroups/v3/cgroup1"
	v1 "github.com/containerd/cgroups/v3/cgroup1/stats"
	"github.com/containerd/cgroups/v3/cgroup2"
	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tests/rig"
)

// The files in testdata are those of a real cgroup on Linux 6.1, after it was
// throttled, read from a disk, held shared memory and lost a process to the OOM killer.

func TestV2AgreesWithContainerd(t *testing.T) {
	dir, err := filepath.Abs("testdata")
	rig.Must(t, err)
	manager, err := cgroup2.Load("/v2", cgroup2.WithMountpoint(dir))
	rig.Must(t, err)
	m, err := manager.Stat()
	rig.Must(t, err)
	const kernel = 331776 // containerd reads neither this nor pagetables
	want := Stats{
		CPUNsec: is(m.CPU.UsageUsec * 1000), UserNsec: is(m.CPU.UserUsec * 1000), SystemNsec: is(m.CPU.SystemUsec * 1000),
		ThrottledNsec: is(m.CPU.ThrottledUsec * 1000), ThrottledPeriods: is(m.CPU.NrThrottled),
		MemoryBytes: is(m.Memory.Usage), PeakBytes: is(m.Memory.MaxUsage), SwapBytes: is(m.Memory.SwapUsage),
		WorkingBytes: is(m.Memory.Anon + m.Memory.Shmem + kernel - m.Memory.SlabReclaimable), PageTableBytes: is(110592),
		CacheBytes: is(m.Memory.File - m.Memory.Shmem), ReusedBytes: is(m.Memory.ActiveFile), OOMKills: is(m.MemoryEvents.OomKill),
		CPUSomeUsec: is(m.CPU.PSI.Some.Total), MemorySomeUsec: is(m.Memory.PSI.Some.Total), MemoryFullUsec: is(m.Memory.PSI.Full.Total),
		IOSomeUsec: is(m.Io.PSI.Some.Total), IOFullUsec: is(m.Io.PSI.Full.Total),
	}
	for _, device := range m.Io.Usage {
		want.ReadBytes, want.WriteBytes = is(want.ReadBytes.N+device.Rbytes), is(want.WriteBytes.N+device.Wbytes)
		want.ReadOps, want.WriteOps = is(want.ReadOps.N+device.Rios), is(want.WriteOps.N+device.Wios)
	}
	agree(t, "testdata/v2", want, m.Memory.UsageLimit)
}

func TestV1AgreesWithContainerd(t *testing.T) {
	root := t.TempDir()
	dir, err := filepath.Abs("testdata/v1")
	rig.Must(t, err)
	for _, controller := range []string{"cpuacct", "cpu", "memory", "blkio"} {
		rig.Must(t, os.Symlink(dir, filepath.Join(root, controller)))
	}
	m := &v1.Metrics{CPU: &v1.CPUStat{Usage: &v1.CPUUsage{}, Throttling: &v1.Throttle{}}}
	rig.Must(t, cgroup1.NewCpuacct(root).Stat("", m))
	rig.Must(t, cgroup1.NewCpu(root).Stat("", m))
	rig.Must(t, cgroup1.NewMemory(root).Stat("", m))
	rig.Must(t, cgroup1.NewBlkio(root).Stat("", m))
	sum := func(entries []*v1.BlkIOEntry, op string) (total Value) {
		for _, entry := range entries {
			if entry.Op == op {
				total = is(total.N + entry.Value)
			}
		}
		return total
	}
	const shared = 8 << 20 // what the cgroup kept in /dev/shm; containerd does not read total_shmem
	agree(t, dir, Stats{
		CPUNsec: is(m.CPU.Usage.Total), UserNsec: is(m.CPU.Usage.User), SystemNsec: is(m.CPU.Usage.Kernel), PerCPUNsec: m.CPU.Usage.PerCPU,
		ReusedBytes:   is(m.Memory.TotalActiveFile),
		ThrottledNsec: is(m.CPU.Throttling.ThrottledTime), ThrottledPeriods: is(m.CPU.Throttling.ThrottledPeriods),
		MemoryBytes: is(m.Memory.Usage.Usage), PeakBytes: is(m.Memory.Usage.Max), SwapBytes: is(m.Memory.Swap.Usage - m.Memory.Usage.Usage),
		WorkingBytes: is(m.Memory.TotalRSS + shared), CacheBytes: is(m.Memory.TotalCache - shared), OOMKills: is(m.MemoryOomControl.OomKill),
		ReadBytes: sum(m.Blkio.IoServiceBytesRecursive, "Read"), WriteBytes: sum(m.Blkio.IoServiceBytesRecursive, "Write"),
		ReadOps: sum(m.Blkio.IoServicedRecursive, "Read"), WriteOps: sum(m.Blkio.IoServicedRecursive, "Write"),
	}, m.Memory.Usage.Limit)
}

func agree(t *testing.T, dir string, want Stats, limit uint64) {
	t.Helper()
	for name, v := range map[string]Value{
		"CPU": want.CPUNsec, "throttling": want.ThrottledNsec, "working memory": want.WorkingBytes,
		"cache": want.CacheBytes, "OOM kills": want.OOMKills, "reads": want.ReadBytes, "writes": want.WriteBytes,
	} {
		if v.N == 0 {
			t.Errorf("containerd reads no %s, so agreeing on it shows nothing", name)
		}
	}
	r := open(t, dir)
	if diff := cmp.Diff(want, read(t, r)); diff != "" {
		t.Errorf("containerd (-) and we (+) differ:\n%s", diff)
	}
	if got := r.Limits().MemoryBytes; got != is(limit) {
		t.Errorf("the limit is %v, and containerd reads %d", got, limit)
	}
}
