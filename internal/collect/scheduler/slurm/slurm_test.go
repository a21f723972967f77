package slurm

import (
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/schedulertest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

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
		schedulertest.Same(t, want, strings.Join(hosts, " "))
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
	job := schedulertest.Detect(t, Scheduler{}, `SLURM_JOB_ID=37 PBS_JOBID=37 SLURM_JOB_NODELIST=n[1-3] SLURM_JOB_CPUS_PER_NODE=72(x2),36 SLURM_MEM_PER_CPU=10
		SLURM_TASKS_PER_NODE=2(x9) SLURM_ARRAY_JOB_ID=36 SLURM_ARRAY_TASK_ID=0 SLURM_RESTART_COUNT=1 SLURM_CLUSTER_NAME=c SLURMD_NODENAME=n2
		SLURM_JOB_START_TIME=1000 SLURM_JOB_END_TIME=1600`)
	schedulertest.Same(t, []scheduler.Node{{Name: "n1", CPUs: 72}, {Name: "n2", CPUs: 72}, {Name: "n3", CPUs: 36}}, job.Nodes)
	schedulertest.Same(t, schema.Lineage{Cluster: "c", Attempt: 2, ArrayJobID: "36", ArrayIndex: new(0)}, job.Lineage)
	schedulertest.Same(t, schema.Booking{
		NCPUs: new(180), MemBytes: new(uint64(1800 << 20)), WalltimeSec: new(uint64(600)), JobStart: new(1000.0), Options: "--mem-per-cpu",
	}, job.Booking)
	schedulertest.Same(t, 1, job.Rank("n1")) // Slurm's name for the node goes before the host's

	job.Apply(scheduler.Overrides{JobID: "mine", CPUs: new(6)})
	schedulertest.Same(t, []any{"37", "mine", 6, 0}, []any{job.ID, job.Identity.JobID, *job.Booking.NCPUs, job.Nodes[0].CPUs})
}

func TestAScriptSubmittedFromAStepIsNoRank(t *testing.T) {
	for step, isTask := range map[string]bool{"step_2": true, "step_batch": false} {
		job, _ := Scheduler{}.Detect(scheduler.Process{
			Env: scheduler.Env{"SLURM_JOB_ID=1", "SLURM_STEP_ID=2"}, Cgroups: "0::/system.slice/slurmstepd.scope/job_1/" + step + "/user/task_0\n",
		})
		schedulertest.Same(t, isTask, job.Task != nil)
	}
}

func TestTheCommentIsRecorded(t *testing.T) {
	text := strings.TrimRight(rig.Text("testdata/scontrol.txt"), " \n") + "\n"
	for lines, want := range map[string]string{
		"   Comment=rule_align_wildcards_s1 \n   StdErr=/x\n": "rule_align_wildcards_s1",
		"   AdminComment=site\n   Comment=two words\n":        "two words",
		"   AdminComment=site\n":                              "",
		"   Comment=TimeLimit=9:00:00\n":                      "TimeLimit=9:00:00",
		"   Comment=" + strings.Repeat("é", 900) + "\n":       strings.Repeat("é", 200),
		"\nJobId=12 JobName=other\n   Comment=another's\n":    "",
	} {
		job := schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=1")
		rig.Must(t, readScontrol(&job, text+lines))
		schedulertest.Same(t, want, job.Booking.Comment)
		schedulertest.Same(t, 300, *job.Booking.WalltimeSec)
	}
}

func TestOptionsThatAdviceReplaces(t *testing.T) {
	for answer, want := range map[string]string{
		"MinMemoryCPU=4G OverSubscribe=OK":                         "--mem-per-cpu",
		"MinMemoryNode=0 OverSubscribe=NO":                         "--mem --exclusive",
		"MemPerTres=gres/gpu:8192 CpusPerTres=gres/gpu:4":          "--mem-per-gpu --cpus-per-gpu",
		"MinMemoryNode=1G OverSubscribe=NO Exclusive=NO Features=": "--mem",
	} {
		job := schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=1")
		rig.Must(t, readScontrol(&job, "JobId=1 "+answer))
		schedulertest.Same(t, want, job.Booking.Options)
	}
}

func TestScontrol(t *testing.T) {
	text := rig.Text("testdata/scontrol.txt")
	for name, answer := range map[string]string{
		"as it is":       text,
		"on one line":    strings.ReplaceAll(text, "\n   ", " "),
		"among an array": strings.NewReplacer("JobId=1 ", "JobId=12 ", "NumCPUs=4", "NumCPUs=9").Replace(text) + "\n" + text,
		"from 23.02":     strings.Replace(text, "TRES=", "ReqTRES=cpu=1,mem=1M\n   AllocTRES=", 1),
	} {
		t.Run(name, func(t *testing.T) {
			job := schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=1")
			rig.Must(t, readScontrol(&job, answer))
			schedulertest.Same(t, schema.Identity{UserID: "alice", JobID: "1", Queue: "main", JobName: "a b=c Partition=x", Project: "proj"}, job.Identity)
			schedulertest.Same(t, schema.Booking{
				NCPUs: new(4), MemBytes: new(uint64(1000 << 20)), NGPUs: new(0), Billing: new(4), Options: "--mem",
				WalltimeSec: new(uint64(300)), JobStart: schedulertest.Local("2026-12-25 10:00:38"),
			}, job.Booking)
		})
	}
	job := schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=1")
	rig.Must(t, readScontrol(&job, "JobId=1 ArrayJobId=1 ArrayTaskId=7 JobName=x\n   UserId=a(1) Account=(null) TimeLimit=UNLIMITED StartTime=1000\n"+
		"   AllocTRES=mem=1.5G,gres/gpu:a100=4,gres/gpu=4,gres/gpumem=9"))
	schedulertest.Same(t, schema.Booking{MemBytes: new(uint64(3 << 29)), NGPUs: new(4), JobStart: new(1000.0)}, job.Booking)
	schedulertest.Same(t, []any{"", 7}, []any{job.Identity.Project, *job.Lineage.ArrayIndex})
}

func FuzzHostList(f *testing.F) {
	f.Add("gpu[08-10,14],rack[1-2]n[1-4]", "72(x2),36(x10)")
	f.Add("a,,[1", "(x-1)")
	f.Fuzz(func(t *testing.T, list, counts string) {
		hosts, err := expandHosts(list)
		if err != nil {
			return
		}
		if got := expandCounts(counts, len(hosts)); len(got) != len(hosts) || len(hosts) > schema.MaxNodes {
			t.Errorf("%d counts for %d hosts", len(got), len(hosts))
		}
		for _, host := range hosts {
			if host == "" || len(host) > 255 || strings.ContainsAny(host, "[,") {
				t.Errorf("%q is no host", host)
			}
		}
	})
}

func FuzzScontrol(f *testing.F) {
	schedulertest.Seed(f, "scontrol*.txt")
	f.Fuzz(func(t *testing.T, text string) {
		_, id, _ := strings.Cut(text, "JobId=")
		id, _, _ = strings.Cut(id, " ")
		if j := (scheduler.Job{ID: id}); readScontrol(&j, text) == nil {
			schedulertest.WantSound(t, &j)
		}
	})
}

func FuzzSlurmEnvironment(f *testing.F) {
	f.Add("n[1-2]", "4(x2)", "1000", "0:9")
	f.Fuzz(func(t *testing.T, nodes, cpus, number, exit string) {
		env := scheduler.Env{"SLURM_JOB_ID=1", "SLURM_JOB_NODELIST=" + nodes, "SLURM_STEP_NODELIST=" + nodes, "SLURM_JOB_CPUS_PER_NODE=" + cpus, "SLURM_JOB_EXIT_CODE2=" + exit}
		for name := range strings.FieldsSeq("MEM_PER_CPU NODEID STEP_ID JOB_START_TIME ARRAY_TASK_ID JOB_EXIT_CODE") {
			env = append(env, "SLURM_"+name+"="+number)
		}
		j, _ := Scheduler{}.Detect(scheduler.Process{Env: env, Host: "n1"})
		schedulertest.WantSound(t, &j)
		if epilogExit(env).ExitReason == "" {
			t.Error("the exit has no reason")
		}
	})
}

func TestEpilogExits(t *testing.T) {
	for variable, want := range map[string]string{
		"SLURM_JOB_EXIT_CODE2=0:0":   "completed",
		"SLURM_JOB_EXIT_CODE2=3:0":   "failed with exit status 3",
		"SLURM_JOB_EXIT_CODE2=0:15":  "terminated: SIGTERM",
		"SLURM_JOB_EXIT_CODE2=0:125": "killed: SIGKILL (out of memory)",
		"SLURM_JOB_EXIT_CODE=768":    "failed with exit status 3",
		"":                           "unknown",
	} {
		schedulertest.Same(t, want, epilogExit(scheduler.Env{variable}).ExitReason)
	}
}

func TestLimitsThatAreNone(t *testing.T) {
	for variables, answer := range map[string]string{
		"SLURM_JOB_START_TIME=1000 SLURM_JOB_END_TIME=31537000 SLURM_MEM_PER_NODE=1": "",
		"SLURM_JOB_START_TIME=1000": "TimeLimit=UNLIMITED NumNodes=2 AllocTRES=cpu=2,mem=2M,node=2",
		"SLURM_NODEID=0":            "TimeLimit=UNLIMITED NumNodes=2 ReqTRES=cpu=2,mem=2M AllocTRES=cpu=2,node=2",
		"SLURM_MEM_PER_NODE=4000":   "TimeLimit=365-00:00:00 NumNodes=2 TRES=cpu=2,mem=2M,node=2",
	} {
		job := schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=1 SLURM_JOB_NODELIST=n[1-2] "+variables)
		rig.Must(t, readScontrol(&job, "JobId=1 "+answer+" Reason=None"))
		if b := job.Booking; b.WalltimeSec != nil || b.MemBytes != nil || !job.NoTimeLimit || !job.NoMemLimit {
			t.Errorf("%s, %s: got %+v", variables, answer, job)
		}
	}
}

func TestPartsOfAGPU(t *testing.T) {
	for _, c := range []struct {
		variables, answer string
		want              schema.Booking
	}{
		{"SLURM_SHARDS_ON_NODE=2", "", schema.Booking{GPUShards: 2}},
		{"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25", "", schema.Booking{GPUMPS: 25}},
		{"", "AllocTRES=cpu=2,billing=6,gres/shard:a100=1,gres/shard=1", schema.Booking{GPUShards: 1, Billing: new(6)}},
		{"", "TRES=cpu=2 TresPerNode=gres:mps:50", schema.Booking{GPUMPS: 50}},
		{"SLURM_GPUS=1 CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25", "", schema.Booking{NGPUs: new(1)}},
		{"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25", "TRES=cpu=2 TresPerNode=gres/gpu:1", schema.Booking{NGPUs: new(1)}},
	} {
		job := schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=1 SLURM_JOB_NODELIST=n1 SLURM_JOB_GPUS=3 "+c.variables)
		rig.Must(t, readScontrol(&job, "JobId=1 NumNodes=1 "+c.answer))
		c.want.NGPUs = new(opt.Value(c.want.NGPUs))
		schedulertest.Same(t, c.want, job.Booking)
	}
}

func TestEachComponentOfAHeterogeneousJob(t *testing.T) {
	const answer = `JobId=8 HetJobId=8 HetJobOffset=0 JobName=ocean model
   HetJobIdSet=8-9
   UserId=ada(1) NodeList=n1 NumCPUs=1
   AllocTRES=cpu=1,mem=100M,node=1,billing=1

JobId=9 HetJobId=8 HetJobOffset=1 JobName=air
   HetJobIdSet=8-9
   UserId=ada(1) NodeList=n[2-3] NumCPUs=64
   AllocTRES=cpu=64,mem=200M,node=2,billing=70
`
	for _, text := range []string{answer, strings.ReplaceAll(answer, "\n   ", " ")} {
		for id, want := range map[string][]any{"8": {"ocean model", 1}, "9": {"air", 64}} {
			job := scheduler.Job{ID: id}
			rig.Must(t, readScontrol(&job, text))
			schedulertest.Same(t, want, []any{job.Identity.JobName, *job.Booking.NCPUs})
		}
	}
	for nodes, want := range map[string][]int{"n1": {1, 100, 1, 1}, "n[2-3]": {64, 200, 70, 1}, "n[1-3]": {65, 300, 71, 0}} {
		job := schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=8 SLURM_HET_SIZE=2 SLURM_JOB_NODELIST="+nodes)
		bookComponents(&job, answer)
		schedulertest.Same(t, want, []int{*job.Booking.NCPUs, int(*job.Booking.MemBytes >> 20), *job.Booking.Billing, job.OtherComponents})
	}
}

func TestAPrologThatAStepStarted(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"scontrol": "#!/bin/sh\necho 'JobId=1 ReqNodeList=(null) NodeList=n[1-3] NumCPUs=8'\n"})
	env := scheduler.Env{"PATH=" + dir, "SLURM_JOB_ID=1", "SLURM_JOB_NODELIST=n[2-3]", "SLURM_JOB_NUM_NODES=3", "SLURM_JOB_CPUS_PER_NODE=4,2(x2)"}
	for index, host := range []string{"n2", "n3"} {
		job, _ := Scheduler{}.ReadHook(scheduler.Hook{Env: env, Host: host})
		schedulertest.Same(t, []any{0, index}, []any{len(job.Nodes), *job.NodeIndex})
		rig.Must(t, Scheduler{}.Ask(&job.Job, env, time.Minute))
		schedulertest.Same(t, []any{3, index + 1, 2}, []any{len(job.Nodes), job.Rank(host), job.Nodes[1].CPUs})
	}
}
