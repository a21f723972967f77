package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/tests/rig"
)

func sitePlain(o outcome) {
	job := o.job("alice", "ab12")
	m := job.Whole(o.T, "failed with exit status 4", "n1", "n2")
	want(o, "what the Prolog is not told", fmt.Sprint(m.JobName, m.BookedWalltimeSec, *m.SUInputs.MemBytes/mib), "my job600 600")
	want(o, "what the job printed", o.output(), "")
	for _, node := range job.Nodes {
		s := node.Saved
		// Two steps of 1.5 s. Without Contain each has a cgroup of its own on n2.
		rig.Between(o.T, node.Hostname+"'s CPU time", s.CPUCoreSeconds, 3, 15)
		want(o, node.Hostname, fmt.Sprint(s.JobName, s.CPUScope, s.CgroupVersion, s.BookedMem, len(s.AllowedCPUs)), "my jobjobcgroup-"+o.cgroup+"300MB1")
	}
	if _, err := os.Stat(o.dir + "/steered"); err == nil {
		o.Error("the job's JOBMON_DIR steered the site's logger")
	}
	want(o, "the owner of every file", rig.Text(o.dir, "owners.txt"), "alice alice\n")
}

// No step runs, and by default Slurm then runs no Prolog on n2.
func siteIdle(o outcome) {
	job := o.job()
	if o.prologFlags != "" {
		rig.Between(o.T, "n2's CPU time", job.Whole(o.T, "failed with exit status 4", "n1", "n2").PerNode[1].CPUCoreSeconds, 0, 2)
		return
	}
	want(o, "missing nodes, and the CPUs charged", fmt.Sprint(job.Merged.NodesMissing, *job.Merged.SUInputs.NCPUs), "[n2] 2")
}

func siteArray(o outcome) {
	manifests, _ := filepath.Glob(o.dir + "/*/*.manifest.json")
	if len(manifests) == 0 {
		o.Fatal("no manifest")
	}
	dir := filepath.Dir(manifests[0])
	jobs := rig.ReadJobs(o.T, dir)
	want(o, "tasks in the array's directory", len(jobs), 2)
	for _, job := range jobs {
		m := job.Whole(o.T, "failed")
		want(o, "the array", m.ArrayJobID, filepath.Base(dir))
		want(o, "the status, which is the index", opt.Value(m.ArrayIndex), *m.ExitStatus)
	}
}

func siteShared(o outcome) {
	jobs := rig.ReadJobs(o.T, o.dir)
	want(o, "jobs", len(jobs), 2)
	for _, job := range jobs {
		if m := job.Whole(o.T, "completed", "n1"); m.JobName == "busy" {
			rig.Between(o.T, "the busy job's CPU time", m.CPUCoreSeconds, 6, 20)
			rig.Between(o.T, "the busy job's memory", *m.MemWorkingPeakBytesMaxNode, 250*mib, 300*mib)
		} else {
			rig.Between(o.T, "the idle job's CPU time", m.CPUCoreSeconds, 0, 4)
			rig.Between(o.T, "the idle job's memory", m.MemPeakBytesMaxNode, 1, 100*mib)
		}
	}
}

func siteRequeue(o outcome) {
	job := o.job()
	m := job.Whole(o.T, "completed", "n2")
	if len(m.Attempts) != 2 {
		o.Fatalf("%d attempts", len(m.Attempts))
	}
	first := m.Attempts[0]
	want(o, "the first attempt", fmt.Sprint(first.Hosts, *first.SUInputs.MemBytes/mib, first.ExitReason), "[n1] 200terminated: SIGTERM (requeued)")
	want(o, "the last attempt and its size", fmt.Sprint(m.Attempt, *m.SUInputs.MemBytes/mib, m.TotalCPUs), "2 300 1")
	rig.Between(o.T, "the CPU time of both", m.CPUCoreSeconds, 2, 15)
	want(o, "jobsum's CPU time", job.FromLogs(o.T).CPUCoreSeconds, m.CPUCoreSeconds)
}

func siteAndUser(o outcome) {
	job := o.job()
	job.Whole(o.T, "completed", "n1", "n2")
	want(o, "segments", len(job.Nodes[0].Starts)+len(job.Nodes[1].Starts), 2)
	want(o, "marks", fmt.Sprint(job.Nodes[0].Marks, job.Nodes[1].Marks), "[solve write] [solve write]")
	o.wantPrinted("jobmon: more with: jobsum", 1)
	o.wantMessages(1)
}

// Root could write there, and the job's user cannot.
func siteUnwritable(o outcome) {
	entries, err := os.ReadDir(o.dir + "/roots")
	rig.Must(o.T, err)
	want(o, "files written", len(entries), 0)
	want(o, "the job ran", strings.Contains(rig.Text(o.dir, "jobcomp.log"), "ExitCode=4:0") && o.slurmState() == "FAILED", true)
}

func sitePlanted(o outcome) {
	info, err := os.Stat(o.dir + "/secret/file")
	rig.Must(o.T, err)
	want(o, "root's file", fmt.Sprint(rig.Text(o.dir, "secret/file"), info.Mode()), "untouched\n-rw-r--r--")
	want(o, "a logger has been there", strings.Contains(rig.Text(o.dir, "mine", "psutil_"+strings.TrimSpace(rig.Text(o.dir, "id.txt"))+".manifest.json"), "job_manifest"), true)
}

func leftAlone(o outcome) {
	m := o.job().Whole(o.T, "unknown: the job has gone and no epilogue came", "head")
	rig.Between(o.T, "CPU time", m.CPUCoreSeconds, 1, 10)
}

func siteNoEpilog(o outcome) {
	o.job().Whole(o.T, "unknown: the job has gone and no epilogue came", "n1", "n2")
	want(o, "the logger's credentials", strings.Join(strings.Fields(rig.Text(o.dir, "credentials.txt")), " "),
		"Uid: 4242 4242 4242 4242 Gid: 4242 4242 4242 4242 CapEff: 0000000000000000")
	want(o, "who may trace it", rig.Text(o.dir, "traceable-by.txt"), "root\n")
}

// The logger cannot leave the job's cgroup. Slurm up to 24.11 kills it there. A
// later one waits for it, so it must notice the end by itself.
func siteConfined(o outcome) {
	if o.version < "25.05" {
		want(o, "nodes in the logs", o.job().FromLogs(o.T).NumNodesReporting, 2)
		return
	}
	o.job().Whole(o.T, "", "n1", "n2")
}
