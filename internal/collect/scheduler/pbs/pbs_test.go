package pbs

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/schedulertest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestPBSScript(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"nodes": "n1.example.org\nn1.example.org\nn2.example.org\r\nn2.example.org"})
	job := schedulertest.Detect(t, Scheduler{}, rig.Text("testdata/pbs-script.env")+" PBS_NODEFILE="+filepath.Join(dir, "nodes"))
	if job.Booking.NCPUs != nil || job.Task != nil {
		t.Errorf("NCPUS was taken for the booking, or the script for a task: %+v", job)
	}
	rig.Must(t, readQstat(&job, rig.Text("testdata/qstat-job.txt")))
	schedulertest.Same(t, []scheduler.Node{{Name: "n1.example.org", CPUs: 2, Tasks: 2}, {Name: "n2.example.org", CPUs: 2, Tasks: 2, Line: 2}}, job.Nodes)
	schedulertest.Same(t, schema.Identity{UserID: "alice", JobID: "2.head", Queue: "workq", JobName: "demo", Project: "proj1"}, job.Identity)
	schedulertest.Same(t, schema.Booking{
		NCPUs: new(4), MemBytes: new(uint64(1 << 30)), NGPUs: new(0),
		WalltimeSec: new(uint64(600)), JobStart: schedulertest.Local("2026-12-25 09:25:23"),
	}, job.Booking)
	if secret, kept := qstatRecord(rig.Text("testdata/qstat-job.txt"))["Variable_List"]; kept {
		t.Errorf("kept %s", secret)
	}
}

func TestPBSSubjobFromATask(t *testing.T) {
	job := schedulertest.Detect(t, Scheduler{}, rig.Text("testdata/pbs-subjob-task.env")+" PBS_NODEFILE=")
	rig.Must(t, readQstat(&job, rig.Text("testdata/qstat-subjob.txt")))
	schedulertest.Same(t, schema.Lineage{Cluster: "head", Attempt: 1, ArrayJobID: "3[].head", ArrayIndex: new(3)}, job.Lineage)
	schedulertest.Same(t, 1, job.Rank("unlisted"))
}

func TestGadi(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"nodes": strings.Repeat("gadi-cpu-clx-2119.gadi.nci.org.au\n", 4)})
	job := schedulertest.Detect(t, Scheduler{}, "PBS_JOBID=9.gadi-pbs PBS_NCPUS=4 PBS_NGPUS=0 PBS_VMEM=3221225472 PROJECT=ab12 PBS_QUEUE=normal-exec PBS_NODEFILE="+dir+"/nodes")
	schedulertest.Same(t, schema.Booking{NCPUs: new(4), NGPUs: new(0), MemBytes: new(uint64(3 << 30))}, job.Booking)
	rig.Must(t, readQstat(&job, "Job Id: 9.gadi-pbs\n    exec_host = gadi-cpu-clx-21\n\t19/21*4\n    project = _pbs_project_default\n"))
	schedulertest.Same(t, []any{"ab12", "normal-exec", 4}, []any{job.Identity.Project, job.Identity.Queue, job.Nodes[0].CPUs})
}

func TestExecHost(t *testing.T) {
	for text, want := range map[string]string{
		"n1/0+n1/1+n2/0+n2/1": "n1=2 n2=2 ", "n1/0+n2/0*2": "n1=1 n2=2 ", "n1:15002/0*2+n2.x.org:15002/0*0": "n1=2 n2.x.org=0 ",
	} {
		var job scheduler.Job
		rig.Must(t, readExecHost(&job, text))
		got := ""
		for _, node := range job.Nodes {
			got += fmt.Sprintf("%s=%d ", node.Name, node.CPUs)
		}
		schedulertest.Same(t, want, got)
	}
}

func FuzzQstat(f *testing.F) {
	schedulertest.Seed(f, "qstat*.txt")
	f.Fuzz(func(t *testing.T, text string) {
		if j := new(scheduler.Job); readQstat(j, text) == nil {
			schedulertest.WantSound(t, j)
		}
		if _, kept := qstatRecord(text)["Variable_List"]; kept {
			t.Error("the job's variables are kept")
		}
	})
}

func FuzzExecHost(f *testing.F) {
	f.Add("n1/0*2+n1/1*2+n2.example:15002/0*4")
	f.Fuzz(func(t *testing.T, text string) {
		if j := new(scheduler.Job); readExecHost(j, text) == nil {
			schedulertest.WantSound(t, j)
		}
	})
}

func TestExits(t *testing.T) {
	for status, want := range map[int]string{
		271: "terminated: SIGTERM",
		265: "killed: SIGKILL",
		-29: "terminated: SIGTERM (time limit reached)",
		-11: "unknown: PBS ended the job with Exit_status -11",
	} {
		schedulertest.Same(t, want, exitOf(status).ExitReason)
	}
}
