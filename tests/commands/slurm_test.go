package commands

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// inSlurmJob has stand-ins for what a real Slurm does not do on request: fail.
func inSlurmJob(t *testing.T, nodes string) *bench { return newBench(t).inSlurmJob(nodes) }

func (b *bench) inSlurmJob(nodes string) *bench {
	b.env = append(b.env, "SLURM_JOB_ID="+b.jobID(), "SLURM_JOB_NODELIST="+nodes, "SLURMD_NODENAME=n1", "SLURM_JOB_CPUS_PER_NODE=4(x2)")
	b.write(map[string]string{
		"bin/scontrol": "#!/bin/sh\necho asked >>$HOME/questions\necho \"JobId=$3 JobName=x\"; echo '   UserId=ada(1) TimeLimit=01:00:00 NumCPUs=8'",
		"bin/srun":     "#!/bin/sh\necho 'srun: error: Unable to create step: Access denied' >&2; exit 1",
	})
	return b
}

func TestAFailedLaunchMeasuresThisNode(t *testing.T) {
	b := inSlurmJob(t, "n[1-2]")
	b.run(`jobmon run --quiet -- sh -c 'workload spin 0.2; exit 4'`).wantStatus(4).wantMessages("Unable to create step: Access denied")
	m := b.job().Merged
	want(t, "coverage and booking", fmt.Sprint(m.NodesMissing, m.NumNodesReporting, *m.SUInputs.NCPUs, m.BookedWalltimeSec), "[n2] 1 8 3600")
	rig.Between(t, "CPU time", m.CPUCoreSeconds, 0.18, 0.6)
	b.run(`ls -A | grep -c '^\.'`).wantStdout("0\n")
	b.wantNothingLeft()
}

func TestAnUnwritableDirectoryLaunchesNothing(t *testing.T) {
	inSlurmJob(t, "n[1-2]").run(`jobmon run --dir /proc -- echo ran`).wantStdout("ran\n").wantMessages("cannot write in /proc")
}

func TestARelayWithNoStepEndsWithTheScript(t *testing.T) {
	b := inSlurmJob(t, "n[1-2]")
	b.run(`jobmon start; :`).wantMessages("measuring")
	b.wantNothingLeft()
	b.run(`jobmon start --dir /proc; :`).wantMessages("not measuring")
	b.wantNothingLeft()
}

func TestASignalFromBeforeTheCommandDoesNotHideTheNext(t *testing.T) {
	b := inSlurmJob(t, "n1")
	b.write(map[string]string{"bin/scontrol": "#!/bin/sh\necho asked >$HOME/asked; until [ -e $HOME/go ]; do sleep 0.05; done; echo \"JobId=$3 \""})
	s := b.start(`exec jobmon run -- sh -c 'trap "exit 9" USR1; echo ready >ready; while :; do sleep 0.05; done'`)
	b.awaitFile("asked", "asked")
	rig.Must(t, syscall.Kill(-s.cmd.Process.Pid, syscall.SIGUSR1))
	b.write(map[string]string{"go": ""})
	b.awaitFile("ready", "ready")
	rig.Must(t, s.cmd.Process.Signal(syscall.SIGUSR1))
	b.awaitFile("*.log", "job_end")
	s.wait().wantStatus(9)
}

func TestTheSchedulerIsAskedOnce(t *testing.T) {
	b := inSlurmJob(t, "n1")
	b.run(`jobmon run --quiet -- true; jobmon run --quiet -- true`).wantMessages()
	want(t, "questions", b.text("questions"), "asked\n")
	want(t, "the second region's limit", b.job().Nodes[0].Starts[1].BookedWalltime, "01:00:00")
}

func TestASchedulerThatHangsHoldsUpNoSample(t *testing.T) {
	b := inSlurmJob(t, "n1")
	b.write(map[string]string{"bin/scontrol": "#!/bin/sh\nsleep 600"})
	b.run(`jobmon run --quiet --interval 0.2 -- echo ran`).wantStdout("ran\n").wantMessages("scontrol did not answer")
	node := b.job().Nodes[0]
	want(t, "the log's account", fmt.Sprint(node.Sources[0].Name, node.Sources[0].Status, len(node.Samples) > 5), "schedulerfailedtrue")
}

func TestARequeueKeepsBothAttempts(t *testing.T) {
	b := inSlurmJob(t, "n1")
	b.run(`jobmon run -- sh -c 'kill $$'; SLURM_RESTART_COUNT=1 jobmon run --total-cpus 2 -- true`).wantStatus(0)
	m := b.job().Whole(t, "completed")
	want(t, "attempts", fmt.Sprint(m.Attempt, *m.Attempts[0].ExitStatus, *m.Attempts[0].SUInputs.NCPUs, *m.SUInputs.NCPUs), "2 143 8 2")
}

func TestPrologAndEpilogNeverFail(t *testing.T) {
	b := newBench(t)
	b.run(`set -e; jobmon prolog --dir x; jobmon epilog; SLURM_JOB_ID=1 jobmon prolog --typo; jobmon prolog --dir x 1.a; SLURM_JOB_ID=1 jobmon epilog`).
		wantStatus(0).wantMessages("there is no job", "there is no job", "unknown flag", "--dir", "user is unknown")
	b.run(`jobmon prolog --strict`).wantStatus(1)
}

func TestThePrologWaitsForNothing(t *testing.T) {
	b := inSlurmJob(t, "n1")
	// The query ends only once the prolog has, and run returns only once its output is closed.
	b.write(map[string]string{"bin/scontrol": "#!/bin/sh\nuntil [ -e $HOME/returned ]; do sleep 0.05; done; echo \"JobId=$3 JobName=late\""})
	b.run(`SLURM_JOB_UID=$(id -u) SLURM_JOB_GID=$(id -g) SLURM_JOB_WORK_DIR=$PWD jobmon prolog`).wantStatus(0).wantMessages()
	b.write(map[string]string{"returned": ""})
	b.awaitFile("*.log", "job_log")
	b.run(`SLURM_JOB_EXIT_CODE2=3:0 jobmon epilog; jobmon epilog`).wantStatus(0).wantMessages()
	want(t, "name", b.job().Whole(t, "failed with exit status 3").JobName, "late")
	b.wantNothingLeft()
}

func TestCheck(t *testing.T) {
	b := inSlurmJob(t, "n[1-2]")
	type report struct {
		Checks []struct{ Name, Status, Found, Missing, Fix string }
	}
	verdicts := map[string]string{}
	for _, c := range rig.Decode[report](t, b.run(`rm bin/srun; PATH=$HOME/bin:$(dirname $(type -p jobmon)) jobmon check --json --dir /dev/shm/new`).wantStatus(0).stdout).Checks {
		verdicts[c.Name] = c.Status + ": " + c.Found + "; " + c.Fix
		if (c.Status == "ok") != (c.Missing == "" && c.Fix == "") || c.Status != "ok" && (c.Missing == "" || c.Fix == "") {
			t.Errorf("%+v does not say what is missing and how to fix it", c)
		}
	}
	for name, part := range map[string]string{
		"scheduler": "ok: slurm job", "booking": "warning: 8 CPUs, 1h00m; give --total-mem", "nodes": "put srun on PATH",
		"cgroup": "take cgroup out of --disable", "cpu": "ok: scope process-tree", "output": "can be made, but looks node-local (tmpfs)",
	} {
		if !strings.Contains(verdicts[name], part) {
			t.Errorf("%s: %q lacks %q", name, verdicts[name], part)
		}
	}
	b.run(`jobmon check --dir /proc | grep -c '^failed   output  *cannot write in /proc'; exit ${PIPESTATUS[0]}`).wantStatus(1).wantStdout("1\n")
	b.run(`jobmon check --strict`).wantStatus(1)
	b.run(`jobmon check --typo`).wantStatus(2)
}
