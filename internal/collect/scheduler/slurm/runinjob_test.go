package slurm

import (
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
)

const (
	scope   = "/system.slice/slurmstepd.scope"
	v2Mount = "30 23 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
)

func TestLeaveJob(t *testing.T) {
	const v1Job = "/slurm/uid_7/job_4"
	all := []string{scope + "/system", scope + "/job_4", "/freezer", "/freezer" + v1Job, "/devices", "/pids"}
	for name, c := range map[string]struct {
		mounts, own string
		entered     map[string]bool
	}{
		"v2":             {v2Mount, "0::" + scope + "/job_4/step_extern/slurm\n", map[string]bool{scope + "/system": true}},
		"outside of one": {v2Mount, "0::/system.slice/slurmd.service\n", nil},
		"v1": {
			"32 23 0:28 / /sys/fs/cgroup/freezer rw - cgroup cgroup rw,freezer\n",
			"3:pids:/system.slice/slurmd.service\n2:devices:" + v1Job + "/step_extern\n1:freezer:" + v1Job + "\n",
			map[string]bool{"/freezer": true, "/devices": true},
		},
	} {
		root, files := t.TempDir(), map[string]string{"proc/self/mountinfo": c.mounts, "proc/self/cgroup": c.own}
		for _, dir := range all {
			files["sys/fs/cgroup"+dir+"/cgroup.procs"] = ""
		}
		rig.WriteFiles(t, root, files)
		rig.Must(t, Scheduler{}.LeaveJob(root))
		for _, dir := range all {
			if got := rig.Text(root, cgroupMount, dir, "cgroup.procs") == strconv.Itoa(os.Getpid()); got != c.entered[dir] {
				t.Errorf("%s: entered %s = %v", name, dir, got)
			}
		}
	}
}

func TestWatchJobEnd(t *testing.T) {
	const step = scope + "/job_4/step_extern"
	root, ended := t.TempDir(), make(chan struct{})
	rig.WriteFiles(t, root, map[string]string{
		"proc/self/cgroup": "0::" + step + "/slurm\n", "sys/fs/cgroup" + step + "/user/cgroup.kill": "",
	})
	Scheduler{}.WatchJobEnd(root, func() { close(ended) })
	select {
	case <-ended:
		t.Fatal("the job has not ended")
	case <-time.After(50 * time.Millisecond):
	}
	rig.WriteFiles(t, root, map[string]string{"sys/fs/cgroup" + step + "/user/cgroup.kill": "1"})
	select {
	case <-ended:
	case <-time.After(time.Minute):
		t.Fatal("the end was not noticed")
	}
}
