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
		"n1/0-3,8,10-11+n2/5": "n1=7 n2=1 ",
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
		265: "killed: SIGKILL (cancelled)",
		137: "killed: SIGKILL",
		-27: "terminated: SIGTERM (out of memory)",
		-26: "terminated: SIGTERM (out of memory)",
		-28: "failed with exit status -28 (over its cput limit)",
		-25: "failed with exit status -25 (over its ncpus limit)",
		-2:  "failed with exit status -2 (PBS could not start it)",
		-99: "unknown: PBS ended the job with Exit_status -99",
		-29: "terminated: SIGTERM (time limit reached)",
		-11: scheduler.Requeued().ExitReason,
	} {
		schedulertest.Same(t, want, exitOf(status).ExitReason)
	}
}

// The fixture is written after what Torque 4 to 6 print.
func TestTorque(t *testing.T) {
	job := schedulertest.Detect(t, Scheduler{}, "PBS_JOBID=4417.head.example.org PBS_NP=8 PBS_WALLTIME=360000")
	schedulertest.Same(t, schema.Booking{NCPUs: new(8), WalltimeSec: new(uint64(360000))}, job.Booking)
	job = fromID(job.ID)
	rig.Must(t, readQstat(&job, rig.Text("testdata/qstat-torque.txt")))
	schedulertest.Same(t, schema.Booking{
		NCPUs: new(8), NGPUs: new(4), MemBytes: new(uint64(4 << 30)), WalltimeSec: new(uint64(360000)), JobStart: schedulertest.Local("2026-03-03 07:05:09"),
	}, job.Booking)
	schedulertest.Same(t, []any{"ada", "chem", 2, 4, 4}, []any{job.Identity.UserID, job.Identity.Project, job.Lineage.Attempt, job.Nodes[0].CPUs, job.Nodes[1].CPUs})
}

func TestWhatSitesPrint(t *testing.T) {
	for attributes, want := range map[string]schema.Booking{
		"Resource_List.place = scatter:excl":                                     {Exclusive: true},
		"Resource_List.place = exclhost":                                         {Exclusive: true},
		"Resource_List.place = pack:shared:group=excl":                           {},
		"stime = 1772521509 (Tue Mar 03 02:05:09 EST 2026)":                      {JobStart: new(1772521509.0)},
		"Resource_List.mem = 1048576":                                            {MemBytes: new(uint64(1 << 20))},
		"Resource_List.ncpus = 6; exec_host = n1/0":                              {NCPUs: new(6)},
		"Resource_List.pmem = 1gb; Resource_List.select = 1; exec_host = n1/0*2": {NCPUs: new(2)},
	} {
		var job scheduler.Job
		rig.Must(t, readQstat(&job, "Job ID: 1.head\n    "+strings.ReplaceAll(attributes, "; ", "\n    ")))
		want.NGPUs = new(0)
		schedulertest.Same(t, want, job.Booking)
		schedulertest.Same(t, true, job.NoTimeLimit)
	}
}

func TestTheClassicEpilogueOfPBSAndTorque(t *testing.T) {
	for limits, want := range map[string]schema.Exit{
		"mem=1024mb,ncpus=4,place=free,walltime=00:10:00":   scheduler.Requeued(),
		"neednodes=1:ppn=4,nodes=1:ppn=4,walltime=00:10:00": scheduler.TimedOut(),
	} {
		job, _ := Scheduler{}.ReadHook(scheduler.Hook{Args: strings.Fields("6.head ada ada demo 153 " + limits + " cput=00:00:00,walltime=00:10:03 workq null -11")})
		schedulertest.Same(t, []any{want, uint64(603), true}, []any{job.Exit, job.WalltimeUsedSec, job.Booking.JobStart == nil})
	}
}
