package cgroup

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

const (
	mountV2     = "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
	mountHybrid = "31 23 0:27 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
)

func mountV1(lists ...string) (text string) {
	for _, list := range lists {
		text += fmt.Sprintf("32 23 0:28 / /sys/fs/cgroup/%s rw - cgroup cgroup rw,%[1]s\n", list)
	}
	return text
}

// host makes a sysroot in which each of files, below /sys/fs/cgroup, exists.
func host(t *testing.T, mountinfo, own string, files ...string) string {
	t.Helper()
	root := t.TempDir()
	all := map[string]string{"proc/self/mountinfo": mountinfo, "proc/self/cgroup": own}
	for _, file := range files {
		all["sys/fs/cgroup/"+file] = "1\n"
	}
	rig.WriteFiles(t, root, all)
	return root
}

func below(root string, dir Dir) string { return strings.TrimPrefix(dir.Path, root+"/sys/fs/cgroup") }

func TestEveryLayout(t *testing.T) {
	for _, c := range []struct {
		name, level, leaf string
		v2                bool
		job               Job // to look for from outside, if that can be done
	}{
		{"Slurm v1", "/slurm/uid_20821/job_11", "/step_0/task_1", false, Job{ID: "11"}},
		{"Slurm v1, several slurmds", "/slurm_node1/uid_1000/job_211", "/step_0/task_0", false, Job{ID: "211", Node: "node1"}},
		{"Slurm v1, ssh adopted", "/slurm/uid_1/job_2", "/step_extern", false, Job{ID: "2"}},
		{"Slurm v2", "/system.slice/slurmstepd.scope/job_4", "/step_batch/user/task_0", true, Job{ID: "4"}},
		{"Slurm v2, several slurmds", "/system.slice/worker-1_slurmstepd.scope/job_4749", "/step_0/user/task_0", true, Job{ID: "4749", Node: "worker-1"}},
		{"Slurm v2, SLUID", "/system.slice/slurmstepd.scope/s5K1KKYAYG5D00", "/step_0/user/task_0", true, Job{ID: "9", SLUID: "s5K1KKYAYG5D00"}},
		{"Slurm v2, SLUID known but not used", "/system.slice/slurmstepd.scope/job_123", "", true, Job{ID: "123", SLUID: "s5K1KKYAYG5D00"}},
		{"Slurm v2, another slice", "/hpc.slice/slurmstepd.scope/job_5", "/step_interactive/user/task_special", true, Job{ID: "5"}},
		{"PBS 18", "/pbspro/0.headnode", "", false, Job{ID: "0.headnode"}},
		{"PBS 19", `/pbspro.slice/pbspro-123.gadi\x2dpbs.slice`, "", false, Job{ID: "123.gadi-pbs"}},
		{"PBS 19 subjob", `/pbspro.slice/pbspro-123\x5b4\x5d.server.slice`, "", false, Job{ID: "123[4].server"}},
		{"PBS 20", "/pbs_jobs.service/jobid/12345.pbs", "", false, Job{ID: "12345.pbs"}},
		{"PBS 20 subjob", "/pbs_jobs.service/jobid/12345[1].pbs", "", false, Job{ID: "12345[1].pbs"}},
		{"PBS 20, old prefix", "/pbspro.service/jobid/1.a", "", false, Job{ID: "1.a"}},
		{"PBS, a site's prefix", "/batch/77.server", "", false, Job{ID: "77.server"}},
		{"PBS v2", "/pbs_jobs.service/jobs/12345", "", true, Job{ID: "12345.pbs"}},
		{"PBS v2, numbered", "/pbs_jobs.service/jobs/12345.1", "", true, Job{ID: "12345.pbs"}},
		{"PBS v2 subjob", "/pbs_jobs.service/jobs/12345.2", "/child", true, Job{}},
		{"Torque", "/torque/1182958.batch.example.com", "", false, Job{ID: "1182958.batch.example.com"}},
		{"LSF", "/lsf/cluster/job.12345.800.999", "/tsk.12345.801/child.802", false, Job{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			mounts, own, want := mountV1("cpu,cpuacct"), "1:cpu,cpuacct:", "/cpu,cpuacct"+c.level
			file := "/cpuacct.usage"
			if c.v2 {
				mounts, own, want, file = mountV2, "0::", c.level, "/cpu.stat"
			}
			root := host(t, mounts, own+c.level+c.leaf+"\n", want+file, want+c.leaf+file)
			g, err := Own(root, c.job.ID)
			if got := g.Dir(CPU); err != nil || below(root, got) != want || got.V2 != c.v2 {
				t.Errorf("Own = %+v, %v; want %s", got, err, want)
			}
			if c.job.ID == "" {
				return
			}
			if g, err := Find(root, c.job); err != nil || below(root, g.Dir(CPU)) != want {
				t.Errorf("Find = %+v, %v; want %s", g.Dir(CPU), err, want)
			}
			other := Job{ID: "1" + c.job.ID, Node: c.job.Node}
			if g, err := Find(root, other); !errors.Is(err, ErrNotFound) {
				t.Errorf("Find(%v) = %+v, which is another job's", other, g.Dir(CPU))
			}
		})
	}
}

func TestWhatIsNotAJob(t *testing.T) {
	for _, path := range []string{
		"/", "/../sub2", "/../job_4/step_0", "/system.slice/slurmd.service", "/system.slice/slurmstepd.scope/system",
		"/user.slice/user-20821.slice/session-133.scope", "/system.slice/pbs.service", "/system.slice/docker-1234.scope",
		"/pbs_jobs.service/jobid/5.pbs.orphan", "/pbs_jobs.service/jobid", "/ci/job_4", "/kubepods.slice/kubepods-5.slice",
	} {
		root := host(t, mountV2, "0::"+path+"\n", filepath.Join("/", path, "cpu.stat"), "cpu.stat")
		if g, err := Own(root, "20821"); !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gave %+v, %v", path, g.Dir(CPU), err)
		}
	}
}

func TestEachControllerStandsAlone(t *testing.T) {
	const job, daemon = "/slurm/uid_1/job_2", "/system.slice/slurmd.service"
	root := host(t, mountV1("cpu,cpuacct", "memory", "cpuset,noprefix", "freezer", "blkio")+mountHybrid,
		"5:blkio:"+daemon+"\n4:freezer:"+job+"/step_0\n3:memory:"+daemon+"\n2:cpuset:"+job+"/step_0\n"+
			"1:cpu,cpuacct:"+job+"/step_0/task_0\n0::"+daemon+"\n",
		"cpu,cpuacct"+job+"/cpuacct.usage", "cpu,cpuacct"+job+"/cgroup.procs", "freezer"+job+"/cgroup.procs", "cpuset,noprefix"+job+"/cpus",
		"memory"+daemon+"/memory.usage_in_bytes", "blkio"+daemon+"/blkio.throttle.io_service_bytes", "unified"+daemon+"/cpu.pressure")
	g, err := Own(root, "")
	rig.Must(t, err)
	for c, want := range map[Controller]string{
		CPU: "/cpu,cpuacct" + job, Cpuset: "/cpuset,noprefix" + job, Procs: "/freezer" + job, Memory: "", IO: "", Pressure: "",
	} {
		if got := below(root, g.Dir(c)); got != want {
			t.Errorf("controller %d is at %q, want %q", c, got, want)
		}
	}
}

func TestHybridAccountsInV1(t *testing.T) {
	const job = "/pbs_jobs.service/jobid/1.a"
	const all = "blkio,cpuacct,memory,freezer"
	root := host(t, mountHybrid+mountV1(all), "1:"+all+":"+job+"\n0::"+job+"\n",
		all+job+"/cpuacct.usage", all+job+"/memory.usage_in_bytes", "unified"+job+"/cpu.stat", "unified"+job+"/io.pressure")
	g, err := Own(root, "")
	if err != nil || g.Dir(CPU).V2 || g.Dir(Memory).Path != g.Dir(CPU).Path || !g.Dir(Pressure).V2 {
		t.Errorf("got %+v, %v", g, err)
	}
}

func TestContainerMounts(t *testing.T) {
	const job = "/system.slice/slurmstepd.scope/job_4"
	showing := func(path string) string {
		mountinfo := "30 23 0:26 " + path + " /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
		return host(t, mountinfo, "0::"+job+"/step_0/user/task_0\n", "cpu.stat")
	}
	if g, err := Own(showing(job), ""); err != nil || !strings.HasSuffix(g.Dir(CPU).Path, "/sys/fs/cgroup") {
		t.Errorf("with the job mounted: %+v, %v", g.Dir(CPU), err)
	}
	if _, err := Own(showing(job+"/step_0/user/task_0"), ""); err == nil || !strings.Contains(err.Error(), "not mounted") {
		t.Errorf("one task's cgroup was taken for the job's: %v", err)
	}
}

func TestAtRefusesOtherDirectories(t *testing.T) {
	for _, dir := range []string{t.TempDir(), "/nonexistent"} {
		if _, err := At(dir); !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), dir) {
			t.Errorf("At(%s): %v", dir, err)
		}
	}
}
