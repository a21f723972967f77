package commands

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// onTwoNodes is a Slurm job whose srun works. $ON_N1 runs a program on its first node.
func (b *bench) onTwoNodes() *bench {
	standIns, err := filepath.Abs("testdata")
	rig.Must(b.T, err)
	if out, err := exec.Command(standIns+"/pbs/on-host", "n1", "true").CombinedOutput(); err != nil {
		rig.Unavailable(b.T, "the nodes need host names of their own: "+string(out))
	}
	rig.Must(b.T, os.Remove(b.inSlurmJob("n[1-2]").dir+"/bin/srun"))
	b.env[0] = "PATH=" + standIns + "/slurm:" + b.env[0][len("PATH="):] + ":" + standIns + "/pbs"
	b.env = append(b.env, "ON_N1=on-host n1")
	return b
}

func (b *bench) loggerOn(node string) int { return b.logger("SLURMD_NODENAME="+node, "STEP=0") }

func TestEveryNodesWarningsReachTheUser(t *testing.T) {
	j := holdJob(newBench(t).onTwoNodes(), "--summary-every 0.2")
	j.awaitFile("out/*_n2.log", "job_log")
	j.run(`rm out/*.log`).wantStatus(0)
	j.awaitFile("out/*_n1.log", "job_log")
	j.awaitFile("out/*_n2.log", "job_log")
	j.finish().wantWarning("n2: the log in " + j.dir + "/out was removed").wantWarning("jobmon: on n1")
	want(t, "the statuses of the step's tasks", j.text("task-statuses"), "0\n0\n")
}

// The sites' loggers have the directory that the script names, so its loggers write nothing.
func TestMarksReachASitesLoggerOnEveryNode(t *testing.T) {
	for name, end := range map[string]string{"stop": "jobmon stop --quiet", "the job's end": ":"} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t).onTwoNodes()
			b.env = append(b.env, "JOBMON_DIR="+b.dir)
			site := func(command string) {
				b.run(`umask 027; export SLURM_JOB_UID=$(id -u) SLURM_JOB_GID=$(id -g) SLURM_JOB_EXIT_CODE2=3:0
					for node in n2 n1; do SLURMD_NODENAME=$node on-host $node jobmon ` + command + `; done`).wantMessages()
			}
			b.write(map[string]string{"job/cpu.stat": "usage_usec 1\n", "job/memory.current": "1\n"})
			site("prolog --cgroup job --disable network --interval 0.1")
			b.awaitFile("*_n1.log", "job_start")
			b.awaitFile("*_n2.log", "job_start")
			url, _ := servePrivately(t)
			b.env = append(b.env, "URL="+url)
			s := b.start(`umask 077; touch n2-is-slow; STEP=batch exec $ON_N1 bash -c '
				jobmon start --scrape $URL; jobmon mark one; jobmon mark two; rm n2-is-slow
				until [ -e done ]; do sleep 0.05; done; ` + end + `; :'`)
			b.awaitFile("*_n2.log", `"name":"two"`)
			b.awaitFile("*_n1.log", "job_app")
			b.awaitFile("*_n2.log", "job_app")
			if name != "stop" { // Slurm kills the script's children, and sends its steps TERM
				relay, first, second := b.logger("STEP=batch"), b.loggerOn("n1"), b.loggerOn("n2")
				rig.Must(t, syscall.Kill(relay, syscall.SIGKILL))
				rig.Must(t, syscall.Kill(second, syscall.SIGTERM))
				_ = syscall.Kill(first, syscall.SIGTERM) // the other's end may have ended it already
			}
			b.done()
			s.wait().wantMessages()
			site("epilog")
			job := b.job()
			phases := job.Whole(t, "failed with exit status 3", "n1", "n2").Phases
			want(t, "the last phase and its nodes", fmt.Sprintln(phases[len(phases)-1].Name, phases[len(phases)-1].Nodes), "two 2\n")
			for _, node := range job.Nodes {
				want(t, node.Hostname, fmt.Sprint(len(node.Starts), node.Marks), "1 [one two]")
			}
			b.wantNothingLeft()
			b.run(`ls -A | grep '^\.'; stat -c %a psutil_* | uniq`).wantStdout("640\n")
		})
	}
}

func TestABareMarkUnderASitesPrologueReachesTheJobsViews(t *testing.T) {
	b := newBench(t).onTwoNodes()
	site := func(command string) {
		b.run(`export SLURM_JOB_UID=$(id -u) SLURM_JOB_GID=$(id -g) SLURM_JOB_EXIT_CODE2=3:0
			for node in n2 n1; do SLURMD_NODENAME=$node on-host $node jobmon ` + command + `; done`).wantMessages()
	}
	b.write(map[string]string{"job/cpu.stat": "usage_usec 1\n", "job/memory.current": "1\n"})
	site("prolog --dir " + b.dir + " --cgroup job --disable network --interval 0.1")
	b.awaitFile("*_n1.log", "job_log")
	b.awaitFile("*_n2.log", "job_log")
	b.run(`exec $ON_N1 jobmon mark solve`).wantMessages()
	site("epilog")
	phases := b.shown(".").Phases
	want(t, "the last phase and its nodes", fmt.Sprintln(phases[len(phases)-1].Name, phases[len(phases)-1].Nodes), "solve 2\n")
}
