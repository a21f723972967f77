package scheduler

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// The files in testdata come from real clusters: Slurm 22.05 and OpenPBS 23.06.

func detect(t *testing.T, variables string) Job {
	t.Helper()
	job, err := Detect(strings.Fields(variables), "n1")
	rig.Must(t, err)
	return job
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func local(text string) *float64 {
	at, _ := time.ParseInLocation(time.DateTime, text, time.Local)
	return new(float64(at.Unix()))
}

func TestHostLists(t *testing.T) {
	for list, want := range map[string]string{
		"":                               "",
		"n1":                             "n1",
		"linux[0008-0011,128]":           "linux0008 linux0009 linux0010 linux0011 linux128",
		"rack[0-1]_blade[9-10]x":         "rack0_blade9x rack0_blade10x rack1_blade9x rack1_blade10x",
		"c1-[5-6,8],c1-[21,23],bigmem-2": "c1-5 c1-6 c1-8 c1-21 c1-23 bigmem-2",
	} {
		hosts, err := expandHosts(list)
		rig.Must(t, err)
		same(t, want, strings.Join(hosts, " "))
	}
	for list, want := range map[string]string{
		"n[1-2": "not closed", "n[2-1]": "not a range", "n[]": "not a range",
		"n[0-9223372036854775807]": "limit", "a[1-1000]b[1-1000]": "limit", "a[1-60000],b[1-60000]": "limit",
	} {
		if _, err := expandHosts(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", list, err)
		}
	}
}

func TestSlurmEnvironment(t *testing.T) {
	job := detect(t, `SLURM_JOB_ID=37 PBS_JOBID=37 SLURM_JOB_NODELIST=n[1-3] SLURM_JOB_CPUS_PER_NODE=72(x2),36 SLURM_MEM_PER_CPU=10
		SLURM_TASKS_PER_NODE=2(x9) SLURM_ARRAY_JOB_ID=36 SLURM_ARRAY_TASK_ID=0 SLURM_RESTART_COUNT=1 SLURM_CLUSTER_NAME=c SLURMD_NODENAME=n2
		SLURM_JOB_START_TIME=1000 SLURM_JOB_END_TIME=1600`)
	same(t, []Node{{Name: "n1", CPUs: 72}, {Name: "n2", CPUs: 72}, {Name: "n3", CPUs: 36}}, job.Nodes)
	same(t, schema.Lineage{Cluster: "c", Attempt: 2, ArrayJobID: "36", ArrayIndex: new(0)}, job.Lineage)
	same(t, schema.Booking{
		Scheduler: Slurm, Source: "environment", NCPUs: new(180), MemBytes: new(uint64(1800 << 20)), WalltimeSec: new(uint64(600)), JobStart: new(1000.0),
	}, job.Booking)
	same(t, 1, job.Rank("n1")) // Slurm's name for the node goes before the host's

	job.Apply(Overrides{JobID: "mine", CPUs: new(6)})
	same(t, []any{"37", "mine", 6, 0}, []any{job.ID, job.Identity.JobID, *job.Booking.NCPUs, job.Nodes[0].CPUs})
}

func TestWhoIsARank(t *testing.T) {
	for variables, want := range map[string]*Task{
		"SLURM_JOB_ID=1 SLURM_PROCID=0":                                                 nil,
		"SLURM_JOB_ID=1 SLURM_STEP_ID=4294967290":                                       nil,
		"SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_PTY_PORT=1 SLURM_STEP_NUM_TASKS=1":        nil,
		"SLURM_JOB_ID=1 SLURM_STEP_ID=2 SLURM_PROCID=3 SLURM_STEP_NODELIST=n[2-3]":      {"step:2", "3", []string{"n2", "n3"}},
		"SLURM_JOB_ID=1 SLURM_STEP_ID=2 OMPI_COMM_WORLD_RANK=5 PMIX_NAMESPACE=z":        {"mpi:z", "5", nil},
		"SLURM_JOB_ID=1 SLURM_STEP_ID=2 SLURM_STEP_NODELIST=n7 SLURMD_NODENAME=n1":      nil,
		"SLURM_JOB_ID=1 MPI_LOCALRANKID=1 PMI_SIZE=2 MPI_LOCALNRANKS=2":                 {"mpi:", "1", []string{"n1"}},
		"PBS_JOBID=1.a PBS_TASKNUM=1":                                                   nil,
		"PBS_JOBID=1.a PBS_TASKNUM=00000001":                                            nil,
		"PBS_JOBID=1.a PBS_TASKNUM=20000001":                                            {"tasks", "20000001", nil},
		"PBS_JOBID=1.a PBS_TASKNUM=1 MPI_LOCALRANKID=0 PMI_RANK=4 SLURM_STEP_NODELIST=": {"mpi:1", "4", nil},
	} {
		same(t, want, detect(t, variables).Task)
	}
}

func TestAScriptSubmittedFromAStepIsNoRank(t *testing.T) {
	for step, isTask := range map[string]bool{"step_2": true, "step_batch": false} {
		job := detect(t, "SLURM_JOB_ID=1 SLURM_STEP_ID=2")
		job.NoteCgroups("0::/system.slice/slurmstepd.scope/job_1/" + step + "/user/task_0\n")
		same(t, isTask, job.Task != nil)
	}
}

func TestScontrol(t *testing.T) {
	text := rig.Text("testdata/scontrol.txt")
	for name, answer := range map[string]string{
		"as it is":       text,
		"on one line":    strings.ReplaceAll(text, "\n   ", " "),
		"among an array": strings.NewReplacer("JobId=1 ", "JobId=12 ", "NumCPUs=4", "NumCPUs=9").Replace(text) + "\n" + text,
		"from 23.02":     strings.Replace(text, "TRES=", "ReqTRES=cpu=1,mem=1M\n   AllocTRES=", 1),
		"with a comment": text + "   Comment=TimeLimit=9:00:00\n",
	} {
		t.Run(name, func(t *testing.T) {
			job := detect(t, "SLURM_JOB_ID=1")
			rig.Must(t, job.readScontrol(answer))
			same(t, schema.Identity{UserID: "alice", JobID: "1", Queue: "main", JobName: "a b=c Partition=x", Project: "proj"}, job.Identity)
			same(t, schema.Booking{
				Scheduler: Slurm, Source: "environment", NCPUs: new(4), MemBytes: new(uint64(1000 << 20)), NGPUs: new(0),
				WalltimeSec: new(uint64(300)), JobStart: local("2026-12-25 10:00:38"),
			}, job.Booking)
		})
	}
	job := detect(t, "SLURM_JOB_ID=1")
	rig.Must(t, job.readScontrol("JobId=1 ArrayJobId=1 ArrayTaskId=7 JobName=x\n   UserId=a(1) Account=(null) TimeLimit=UNLIMITED StartTime=1000\n"+
		"   AllocTRES=mem=1.5G,gres/gpu:a100=4,gres/gpu=4,gres/gpumem=9"))
	same(t, schema.Booking{Scheduler: Slurm, Source: "environment", MemBytes: new(uint64(3 << 29)), NGPUs: new(4), JobStart: new(1000.0)}, job.Booking)
	same(t, []any{"", 7}, []any{job.Identity.Project, *job.Lineage.ArrayIndex})
}

func TestPBSScript(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"nodes": "n1.example.org\nn1.example.org\nn2.example.org\r\nn2.example.org"})
	job := detect(t, rig.Text("testdata/pbs-script.env")+" PBS_NODEFILE="+filepath.Join(dir, "nodes"))
	if job.Booking.NCPUs != nil || job.Task != nil {
		t.Errorf("NCPUS was taken for the booking, or the script for a task: %+v", job)
	}
	rig.Must(t, job.readQstat(rig.Text("testdata/qstat-job.txt")))
	same(t, []Node{{"n1.example.org", 2, 2, 0}, {"n2.example.org", 2, 2, 2}}, job.Nodes)
	same(t, schema.Identity{UserID: "alice", JobID: "2.head", Queue: "workq", JobName: "demo", Project: "proj1"}, job.Identity)
	same(t, schema.Booking{
		Scheduler: PBS, Source: "environment", NCPUs: new(4), MemBytes: new(uint64(1 << 30)), NGPUs: new(0),
		WalltimeSec: new(uint64(600)), JobStart: local("2026-12-25 09:25:23"),
	}, job.Booking)
	if secret, kept := qstatRecord(rig.Text("testdata/qstat-job.txt"))["Variable_List"]; kept {
		t.Errorf("kept %s", secret)
	}
}

func TestPBSSubjobFromATask(t *testing.T) {
	job := detect(t, rig.Text("testdata/pbs-subjob-task.env")+" PBS_NODEFILE=")
	rig.Must(t, job.readQstat(rig.Text("testdata/qstat-subjob.txt")))
	same(t, schema.Lineage{Cluster: "head", Attempt: 1, ArrayJobID: "3[].head", ArrayIndex: new(3)}, job.Lineage)
	same(t, 1, job.Rank("unlisted"))
}

func TestGadi(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"nodes": strings.Repeat("gadi-cpu-clx-2119.gadi.nci.org.au\n", 4)})
	job := detect(t, "PBS_JOBID=9.gadi-pbs PBS_NCPUS=4 PBS_NGPUS=0 PBS_VMEM=3221225472 PROJECT=ab12 PBS_QUEUE=normal-exec PBS_NODEFILE="+dir+"/nodes")
	same(t, schema.Booking{Scheduler: PBS, Source: "environment", NCPUs: new(4), NGPUs: new(0), MemBytes: new(uint64(3 << 30))}, job.Booking)
	rig.Must(t, job.readQstat("Job Id: 9.gadi-pbs\n    exec_host = gadi-cpu-clx-21\n\t19/21*4\n    project = _pbs_project_default\n"))
	same(t, []any{"ab12", "normal-exec", 4}, []any{job.Identity.Project, job.Identity.Queue, job.Nodes[0].CPUs})
}

func TestExecHost(t *testing.T) {
	for text, want := range map[string]string{
		"n1/0+n1/1+n2/0+n2/1": "n1=2 n2=2 ", "n1/0+n2/0*2": "n1=1 n2=2 ", "n1:15002/0*2+n2.x.org:15002/0*0": "n1=2 n2.x.org=0 ",
	} {
		var job Job
		rig.Must(t, job.ReadExecHost(text))
		got := ""
		for _, node := range job.Nodes {
			got += fmt.Sprintf("%s=%d ", node.Name, node.CPUs)
		}
		same(t, want, got)
	}
}

func TestExits(t *testing.T) {
	for _, c := range []struct {
		got  schema.Exit
		want string
	}{
		{SlurmExit(Env{"SLURM_JOB_EXIT_CODE2=0:0"}), "completed"},
		{SlurmExit(Env{"SLURM_JOB_EXIT_CODE2=3:0"}), "failed with exit status 3"},
		{SlurmExit(Env{"SLURM_JOB_EXIT_CODE2=0:15"}), "terminated: SIGTERM"},
		{SlurmExit(Env{"SLURM_JOB_EXIT_CODE2=0:125"}), "killed: SIGKILL (out of memory)"},
		{SlurmExit(Env{"SLURM_JOB_EXIT_CODE=768"}), "failed with exit status 3"},
		{SlurmExit(nil), "unknown"},
		{PBSExit(271), "terminated: SIGTERM"},
		{PBSExit(265), "killed: SIGKILL"},
		{PBSExit(-29), "terminated: SIGTERM (time limit reached)"},
		{PBSExit(-11), "unknown: PBS ended the job with Exit_status -11"},
	} {
		same(t, c.want, c.got.ExitReason)
	}
}

func TestAQueryThatHangsIsEnded(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"scontrol": "#!/bin/sh\n/bin/sleep 600\n"})
	if _, err := (Env{"PATH=" + dir}).Output(50*time.Millisecond, "scontrol"); err == nil || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("got %v", err)
	}
	t.Chdir(dir)
	if path, err := (Env{"PATH=.:"}).Program("scontrol"); err == nil && !filepath.IsAbs(path) {
		t.Errorf("would run %s from the working directory", path)
	}
}
