package cgroup

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tests/rig"
)

func is(n uint64) Value { return Value{N: n, OK: true} }

func open(t *testing.T, dir string) *Reader {
	t.Helper()
	g, err := At(dir)
	rig.Must(t, err)
	r := g.Open(CPU, Quota, Memory, IO, Pressure)
	t.Cleanup(r.Close)
	return r
}

func read(t *testing.T, r *Reader) (s Stats) {
	t.Helper()
	rig.Must(t, r.Read(&s))
	return s
}

func made(t *testing.T, files map[string]string) (string, *Reader) {
	t.Helper()
	dir := t.TempDir()
	rig.WriteFiles(t, dir, files)
	return dir, open(t, dir)
}

func TestSharedMemoryIsWorkingMemoryAndAbsentIsNotZero(t *testing.T) {
	_, v2 := made(t, map[string]string{"memory.current": "1000\n", "memory.stat": "anon 100\nanon_thp 90\nfile 800\nfile_mapped 7\nshmem 300\n"})
	_, v1 := made(t, map[string]string{
		"memory.usage_in_bytes": "1000\n", "memory.stat": "cache 0\nrss 0\ntotal_cache 800\ntotal_rss_huge 90\ntotal_rss 100\ntotal_shmem 300\ntotal_mapped_file 7\n",
	})
	for _, r := range []*Reader{v2, v1} {
		if diff := cmp.Diff(Stats{MemoryBytes: is(1000), WorkingBytes: is(400), CacheBytes: is(500), ReusedBytes: is(0)}, read(t, r)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestV1Swap(t *testing.T) {
	for name, c := range map[string]struct {
		stat, memsw string
		want        Value
	}{
		"from memory.stat":   {"total_swap 40\n", "1064\n", is(40)},
		"from memsw":         {"total_rss 1\n", "1064\n", is(64)},
		"with no accounting": {"total_swap 0\n", "", Value{}},
	} {
		files := map[string]string{"memory.usage_in_bytes": "1000\n", "memory.stat": c.stat}
		if c.memsw != "" {
			files["memory.memsw.usage_in_bytes"] = c.memsw
		}
		if _, r := made(t, files); read(t, r).SwapBytes != c.want {
			t.Errorf("%s: got %v, want %v", name, read(t, r).SwapBytes, c.want)
		}
	}
}

func TestV1OperationsCountFromTheFirstDevice(t *testing.T) {
	const bytes, operations = "blkio.throttle.io_service_bytes_recursive", "blkio.throttle.io_serviced_recursive"
	dir, r := made(t, map[string]string{"cpuacct.usage": "1\n", bytes: "Total 0\n", operations: "Total 0\n"})
	if s := read(t, r); s.ReadOps != is(0) || s.WriteOps != is(0) {
		t.Errorf("with no device: %v and %v", s.ReadOps, s.WriteOps)
	}
	rig.WriteFiles(t, dir, map[string]string{bytes: "8:0 Read 0\n8:0 Write 0\nTotal 0\n", operations: "8:0 Read 0\n8:0 Write 3\nTotal 3\n"})
	if s := read(t, r); s.WriteOps != is(3) {
		t.Errorf("three flushes, which move no bytes, count as %v", s.WriteOps)
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]Value{"max": {}, "9223372036854771712": {}, "9223372036854710272": {}, "4096": is(4096)} {
		_, v2 := made(t, map[string]string{"memory.current": "1", "memory.max": text, "cpuset.cpus": "\n", "cpuset.cpus.effective": "0-2,8\n"})
		_, v1 := made(t, map[string]string{"memory.usage_in_bytes": "1", "memory.limit_in_bytes": text, "cpus": "0-2,8\n"})
		for _, r := range []*Reader{v2, v1} {
			if diff := cmp.Diff(Limits{CPUs: []int{0, 1, 2, 8}, MemoryBytes: want}, r.Limits()); diff != "" {
				t.Errorf("%s: %s", text, diff)
			}
		}
	}
}

func TestProcessesAreFoundBelowTheJob(t *testing.T) {
	_, r := made(t, map[string]string{
		"cpu.stat": "", "cgroup.procs": "", "step_0/slurm/cgroup.procs": "30\n", "step_0/user/task_0/cgroup.procs": "20\n0\n10\n20\n",
	})
	if diff := cmp.Diff([]int{10, 20, 30}, r.PIDs()); diff != "" {
		t.Error(diff)
	}
}

func TestV1OOMKillsOutliveTheirStep(t *testing.T) {
	dir, r := made(t, map[string]string{"memory.usage_in_bytes": "1", "memory.oom_control": "oom_kill_disable 0\noom_kill 1\n"})
	rig.WriteFiles(t, dir, map[string]string{"step_0/task_0/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n"})
	r.PIDs()
	rig.Must(t, os.RemoveAll(filepath.Join(dir, "step_0")))
	r.PIDs()
	if got := read(t, r).OOMKills; got != is(3) {
		t.Errorf("OOMKills = %v, want 3", got)
	}
}

func TestRemovalIsReported(t *testing.T) {
	dir, r := made(t, map[string]string{"cpu.stat": "usage_usec 5\n"})
	rig.Must(t, os.RemoveAll(dir))
	var s Stats
	if err := r.Read(&s); !errors.Is(err, ErrGone) || s.CPUNsec.OK {
		t.Errorf("got %v, %v", s.CPUNsec, err)
	}
}
