package commands

import (
	"strings"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// The command notes each signal. The last is a probe: they are passed on in
// order, so once that has come, any second copy would have come too.
const noteSignals = `exec jobmon run --quiet -- bash -c '
	for s in USR1 USR2 HUP INT QUIT TERM ALRM RTMIN+1; do trap "echo $s >>got" $s; done
	trap "exit 9" WINCH
	echo ready >got
	while :; do read -rt 0.05 <>fifo; done'`

func TestEachSignalArrivesOnce(t *testing.T) {
	for name, target := range map[string]int{"to jobmon alone": 1, "to the whole group": -1} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			s := b.start("mkfifo fifo; " + noteSignals)
			expected := "ready\n"
			b.awaitFile("got", expected)
			for _, signal := range []struct {
				name   string
				number syscall.Signal
			}{
				{"USR1", syscall.SIGUSR1}, {"USR2", syscall.SIGUSR2}, {"HUP", syscall.SIGHUP}, {"INT", syscall.SIGINT},
				{"QUIT", syscall.SIGQUIT}, {"TERM", syscall.SIGTERM}, {"ALRM", syscall.SIGALRM},
			} {
				rig.Must(t, syscall.Kill(target*s.cmd.Process.Pid, signal.number))
				expected += signal.name + "\n"
				b.awaitFile("got", expected)
			}
			rig.Must(t, s.cmd.Process.Signal(syscall.Signal(35)))
			b.awaitFile("got", "RTMIN+1")
			rig.Must(t, s.cmd.Process.Signal(syscall.SIGWINCH))
			s.wait().wantStatus(9)
			want(t, "signals", b.text("got"), expected+"RTMIN+1\n")
			b.job().Whole(t, "failed with exit status 9")
		})
	}
}

func TestTERMEndsTheCommandAndIsRecorded(t *testing.T) {
	b := newBench(t)
	s := b.start(`exec jobmon run -- sh -c 'echo ready >ready; exec sleep 600'`)
	b.awaitFile("ready", "ready")
	rig.Must(t, s.cmd.Process.Signal(syscall.SIGTERM))
	s.wait().wantStatus(143)
	b.job().Whole(t, "terminated: SIGTERM")
}

func TestACommandOf50msIsMeasured(t *testing.T) {
	b := newBench(t)
	b.run(`jobmon run -- workload spin 0.05`).wantStatus(0)
	m := b.job().Whole(t, "completed")
	rig.Between(t, "CPU time", m.CPUCoreSeconds, 0.03, 0.15) // /proc counts user and system time in steps of 10 ms
	if m.SamplesTotal == 0 || m.MemPeakBytesMaxNode == 0 || m.CPUScope != "process-tree" {
		t.Errorf("%d samples, a peak of %d bytes, scope %q", m.SamplesTotal, m.MemPeakBytesMaxNode, m.CPUScope)
	}
}

func TestTheTreeHasShortLivedAndOrphanedChildrenAndNoOneElse(t *testing.T) {
	b := newBench(t)
	b.run(`
		workload spin 1
		(until [ -e begun ]; do sleep 0.05; done; workload spin 1; workload hold 200 0.5) &
		jobmon run --interval 0.1 -- sh -c '
			touch begun; mkfifo done
			for i in 1 2 3 4 5 6 7 8 9 10; do workload spin 0.03; done
			(setsid sh -c "workload spin 0.5; workload hold 50 0.5; workload write data 4; echo >done" &)
			read -r _ <done; sleep 0.3'
		wait`).wantStatus(0)
	m := b.job().Whole(t, "completed")
	rig.Between(t, "CPU time", m.CPUCoreSeconds, 0.78, 1.6)
	rig.Between(t, "working memory", *m.MemWorkingPeakBytesMaxNode, 50<<20, 80<<20)
	rig.Between(t, "bytes written", *m.IOWriteSyscallBytes, 4<<20, 5<<20)
}

func TestABadFlagGivesOneWarningAndTheCommandStillRuns(t *testing.T) {
	for flags, message := range map[string]string{
		"--intervl 5":           "unknown flag --intervl (did you mean --interval?)",
		"--verbose":             "unknown flag --verbose",
		"--interval 0.01":       "the shortest is 100ms",
		"--interval":            "--interval needs a value",
		"--total-mem 4096":      "bare size",
		"--walltime=90":         "bare time",
		"--disable network,gpx": "gpx is not one of",
		"--dir {usr}":           "{usr} is not one of",
		"--dir my logs":         `unexpected argument "logs"`,
		"--dir /proc/jobmon":    "cannot make the directory /proc/jobmon",
		"--dir /proc":           "cannot write in /proc",
		"--cgroup /nonexistent": "/nonexistent",
	} {
		t.Run(flags, func(t *testing.T) {
			b := newBench(t)
			b.env = append(b.env, "JOBMON_DISABLE=")
			b.run(`jobmon run --quiet ` + flags + ` -- sh -c 'echo ran; exit 4'`).wantStatus(4).wantStdout("ran\n").wantMessages(message)
			b.run(`set -e; jobmon start ` + flags + `; jobmon mark x; jobmon stop --quiet`).wantStatus(0).wantMessages(message)
			if s := b.run(`jobmon run --quiet --strict ` + flags + ` -- echo ran`).wantStdout(""); s.status != 1 && s.status != 2 {
				t.Errorf("--strict gave status %d", s.status)
			}
			b.wantNothingLeft()
		})
	}
}

func TestRanksShareOneLogger(t *testing.T) {
	b := newBench(t)
	s := b.run(`for rank in 0 1 2 3 4 5 6 7; do
		SLURM_JOB_ID=` + b.jobID() + ` SLURM_STEP_ID=0 SLURM_PROCID=$rank SLURM_JOB_NODELIST=$(hostname) jobmon run --disable scheduler,cgroup -- sh -c '
			touch rank$SLURM_PROCID; until [ $(ls rank? | wc -l) = 8 ]; do sleep 0.1; done
			jobmon mark one; workload spin 0.1; jobmon mark two; exit $((SLURM_PROCID == 5))' &
		done; wait`)
	job := b.job()
	s.wantMessages("failed with exit status 1", "CPU", "jobsum")
	want(t, "segments", len(job.Nodes[0].Starts), 1)
	want(t, "marks", strings.Join(job.Nodes[0].Marks, " "), "one two")
	rig.Between(t, "CPU time", job.Whole(t, "failed").CPUCoreSeconds, 0.7, s.cpuSeconds())
}
