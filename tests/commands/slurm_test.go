package commands

import (
	"fmt"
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
	s := b.run(`jobmon run --quiet -- sh -c 'workload spin 0.2; exit 4'`).wantStatus(4).wantMessages("Unable to create step: Access denied")
	m := b.job().Merged
	want(t, "coverage and booking", fmt.Sprint(m.NodesMissing, m.NumNodesReporting, *m.SUInputs.NCPUs, m.BookedWalltimeSec), "[n2] 1 8 3600")
	rig.Between(t, "CPU time", m.CPUCoreSeconds, 0.18, min(0.6, s.cpuSeconds()))
	b.run(`ls -A | grep -c '^\.'`).wantStdout("0\n")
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

func TestASchedulerThatHangsHoldsUpNoSample(t *testing.T) {
	b := inSlurmJob(t, "n1")
	b.write(map[string]string{"bin/scontrol": "#!/bin/sh\nsleep 600"})
	b.run(`jobmon run --quiet --interval 0.2 -- echo ran`).wantStdout("ran\n").wantMessages("scontrol did not answer")
	node := b.job().Nodes[0]
	want(t, "the log's account", fmt.Sprint(node.Sources[0].Name, node.Sources[0].Status, len(node.Samples) > 5), "schedulerfailedtrue")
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
