package cgroup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tests/rig"
)

// Every file of a cgroup is given the same text. No reading may depend on the one before.
func FuzzFiles(f *testing.F) {
	paths, _ := filepath.Glob("testdata/v?/*")
	for _, path := range paths {
		f.Add(rig.Text(path))
	}
	f.Add("9223372036854779222")
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		files := map[string]string{"v1/cgroup.procs": text, "v1/cpuset.cpus": text, "v2/cpuset.cpus": text}
		for _, path := range paths {
			if !strings.Contains(path, "kmem") {
				files[strings.TrimPrefix(path, "testdata/")] = text
			}
		}
		rig.WriteFiles(t, root, files)
		for _, version := range []string{"v1", "v2"} {
			r := open(t, filepath.Join(root, version))
			first, again := read(t, r), Stats{PerCPUNsec: []uint64{}, CPUNsec: is(1)}
			rig.Must(t, r.Read(&again))
			if first.PerCPUNsec == nil {
				first.PerCPUNsec = []uint64{}
			}
			if diff := cmp.Diff(first, again); diff != "" {
				t.Error(diff)
			}
			if limit, pids := r.Limits().MemoryBytes, r.PIDs(); limit.N >= noLimit || !slices.IsSorted(pids) || len(pids) > 0 && pids[0] <= 0 {
				t.Errorf("limit %v, PIDs %v", limit, pids)
			}
		}
	})
}

func FuzzJobLevel(f *testing.F) {
	for _, path := range []string{
		"/slurm/uid_1/job_11/step_0", "/system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_0", `/pbspro.slice/pbspro-1\x5b4\x5d.a.slice`,
		"/pbs_jobs.service/jobid/1[4].a", "/lsf/c/job.1.2/tsk.1", "/../slurm/uid_1/job_1", "",
	} {
		f.Add(path, "1[4].a")
	}
	f.Fuzz(func(t *testing.T, path, id string) {
		level, ok := jobLevel(path, id)
		if ok && (level == "/" || !strings.HasPrefix("/"+strings.Trim(path, "/")+"/", level+"/") || strings.Contains(level+"/", "/../")) {
			t.Fatalf("%q is not a level of %q", level, path)
		}
	})
}

func FuzzMounts(f *testing.F) {
	mountinfo, _ := os.ReadFile("/proc/self/mountinfo")
	own, _ := os.ReadFile("/proc/self/cgroup")
	f.Add(string(mountinfo), string(own))
	f.Add(`1 1 0:1 /slurm /a\040b rw - cgroup2 cgroup2 rw`, "0::/slurm/uid_1/job_1/step_0\n")
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, mountinfo, own string) {
		rig.WriteFiles(t, root, map[string]string{
			"proc/self/mountinfo": mountinfo, "proc/self/cgroup": own, "a b/uid_1/job_1/cpu.stat": "",
		})
		// Only one directory there is a job's.
		if g, err := Own(root, "1"); err == nil && g.Dir(CPU).Path != filepath.Join(root, "a b/uid_1/job_1") {
			t.Fatalf("found %+v", g)
		}
	})
}
