package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// prelude defines background, which starts a bash script as the command and waits until it calls ready. Its process is then $p.
const prelude = `
	for fd in $(ls /proc/$$/fd); do ((fd < 3)) || exec {fd}>&-; done
	mkfifo fifo ready
	background() {
		env --default-signal $ENV $RUN bash -c 'ready() { echo $$ >ready; }; nap() { read -rt 0.05 <>fifo; }; '"$1" &
		p=$!; read -r command <ready
	}
	until_gone() { while grep -qs 'State:.[^Z]' /proc/$1/status; do sleep 0.05; done; }
`

// Each script runs twice: with $RUN empty, and with it "jobmon run". The two
// must print the same, and that must contain want. Where memory is limited, GORACE
// is unset: the race detector cannot start, and its log would count as a race.
func TestAWrappedCommandBehavesAsABareOne(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"input, arguments and status", `printf 'in\0put' | $RUN sh -c 'cat; echo "|$1|$2|"; exit 3' sh --dir ''; echo $?`, "in\x00put|--dir||\n3"},
		{"the environment", `env -i PATH="$PATH" A='b c' A2= $RUN env`, "A=b c\nA2=\n"},
		{"malformed variables of Go's", `GOMEMLIMIT=4G GOGC=x GODEBUG=inittrace=1 $RUN printenv GOMEMLIMIT GOGC GODEBUG`, "4G\nx\ninittrace=1"},
		{"limits, umask and priority", `ulimit -Sn 512; umask 027; nice -n 3 $RUN sh -c 'umask; cat /proc/self/limits; nice'`, "0027"},
		{"the group and the session", `[ "$($RUN cut -d' ' -f5,6 /proc/self/stat)" = "$$ $$" ] && echo same`, "same"},
		{"commands that cannot run", `echo >data; printf '\177ELF\0' >alien; chmod +x alien
			for c in absent ./absent ./data ./alien /; do $RUN $c; echo $?; done`, "127\n127\n126\n126\n126"},
		{"a script with no #!", `echo 'echo $0 $1' >script; chmod +x script; $RUN ./script a`, "./script a"},
		{"a child that outlives it", `$RUN sh -c '(read -r _ <fifo; echo child) &'; echo returned; echo >fifo`, "returned\nchild"},

		{"every signal ignored", `env --ignore-signal $RUN grep SigIgn /proc/self/status`, "ffbfaff\n"},
		{"every signal blocked", `env --block-signal $RUN grep SigBlk /proc/self/status`, "7ffbfeff"},
		{"no signal ignored or blocked", `env --default-signal $RUN grep -E 'Sig(Blk|Ign)' /proc/self/status`, "SigBlk:\t0000000000000000"},
		{"the status with CHLD ignored", `env --ignore-signal=CHLD $RUN sh -c 'exit 5'; echo $?`, "5"},
		{"an ignored USR1", `ENV=--ignore-signal=USR1 background 'trap "exit 9" WINCH; ready; while :; do nap; done'
			kill -USR1 $p; kill -WINCH $p; wait $p; echo $?`, "9"},
		{"a blocked TERM", `env --block-signal=TERM $RUN grep --line-buffered -m1 . fifo & p=$!; exec 3>fifo; kill -TERM $p
			until grep -qs 'ShdPnd:.*4000$' $(sed 's|[0-9]\+|/proc/&/status|g' <<<"$p $(cat /proc/$p/task/$p/children)") /dev/null; do sleep 0.05; done
			sleep 0.2; echo alive >&3; wait $p; echo $?`, "alive\n0"},
		{"each signal that can be caught", `background 'for s in {1..31} {34..64}; do trap "echo $s >>got" $s; done; trap "exit 0" 64; ready; while :; do nap; done'
			for s in {1..8} {10..16} 18 {20..31} 34 63; do kill -$s $p; until grep -qsx $s got; do sleep 0.01; done; done
			kill -64 $p; wait $p; xargs <got`, "1 2 3 4 5 6 7 8 10 11 12 13 14 15 16 18 20 21 22 23 24 25 26 27 28 29 30 31 34 63"},
		{"a TERM in a burst", `ENV=--ignore-signal=HUP,USR1,USR2,RTMIN background 'ready; exec sleep 600'
			for i in {1..500}; do kill -HUP $p; kill -USR1 $p; kill -USR2 $p; kill -RTMIN $p; done
			kill -TERM $p; while kill -HUP $p; do :; done & wait $p; echo $?`, "143"},
		{"a KILL", `background 'ready; exec sleep 600'; kill -KILL $p; wait $p; echo $?; until_gone $command`, "137"},
		{"a stop of the whole job", `set -m; background 'ready; read -r _ <fifo; exit 6'; kill -STOP -$p; wait $p; echo $?
			kill -CONT -$p; echo >fifo; until_gone $p`, "147"},
		{"a signal to jobmon by its arguments", `background 'ready; exec sleep 600'
			for q in $p $(cat /proc/$p/task/$p/children); do
				if [ $q = $p ] || grep -qa 'jobmon.run' /proc/$q/cmdline; then kill -TERM $q; fi
			done; wait $p; echo $?`, "143"},

		{"extra descriptors", `$RUN ls /proc/self/fd 7</dev/null 200</dev/null | xargs`, "0 1 2 200 3 7"},
		{"closed descriptors", `$RUN sh -c 'for fd in 0 1 2; do [ -e /proc/$$/fd/$fd ] || echo $fd closed >&7; done' 7>&1 <&- >&- 2>&-`, "0 closed\n1 closed\n2 closed"},
		{"a closed output", `$RUN sh -c 'exec >&-; read -r _ <fifo' | { cat; echo EOF; echo >fifo; }`, "EOF"},
		{"a closed extra pipe", `$RUN sh -c 'exec 7>&-; read -r _ <fifo' 7>&1 >/dev/null | { cat; echo EOF; echo >fifo; }`, "EOF"},
		{"a closed input", `{ yes; echo >fifo; } | $RUN sh -c 'exec <&-; read -r _ <fifo; echo the writer has ended'`, "has ended"},
		{"a lock that it lets go", `exec 9>lock; flock 9; background 'exec 9>&-; ready; read -r _ <fifo'; exec 9>&-
			flock lock echo free; echo >fifo; wait`, "free"},

		{"ulimit -v", `unset GORACE; for mib in 64 500 900 1140 1170 1200 1230 1300 2000; do (ulimit -v $((mib << 10)); $RUN sh -c 'ulimit -v; exit 3'; echo $?); done`, "1198080\n3"},
		{"ulimit -n", `for n in 4 6 8 12 16 24; do (ulimit -n $n; $RUN ls /proc/self/fd) | xargs; done`, strings.Repeat("0 1 2 3\n", 6)},
		{"ulimit -f, -s and -d", `unset GORACE; for limit in '-f 0' '-s 128' '-d 50000'; do (ulimit $limit; $RUN sh -c 'exit 3'; echo $?); done`, "3\n3\n3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t)
			bare := b.run("mkdir bare; cd bare; RUN=" + prelude + c.script)
			wrapped := b.run("mkdir wrapped; cd wrapped; RUN='jobmon run --quiet --'" + prelude + c.script)
			if !strings.Contains(bare.stdout, c.want) || wrapped.stdout != bare.stdout || wrapped.status != bare.status {
				t.Errorf("want %q\nbare: status %d, %q\n%s\nwrapped: status %d, %q\n%s",
					c.want, bare.status, bare.stdout, bare.stderr, wrapped.status, wrapped.stdout, wrapped.stderr)
			}
			b.wantNothingLeft()
		})
	}
}

func TestASoftLimitOrAMalformedGOMEMLIMITStopsNoMeasuring(t *testing.T) {
	b := newBench(t)
	b.run(`set -e; export GOMEMLIMIT=4G; ulimit -Sv 100000; jobmon start --job-id 1
		jobmon run --quiet --job-id 1 -- bash -c 'ulimit -v'; jobmon stop --quiet --status 0`).wantStatus(0).wantStdout("100000\n").wantMessages()
	b.job().Whole(t, "completed")
}

func TestWithNoRoomForGosRuntimeTheCommandRunsUnmeasured(t *testing.T) {
	const warning = "not measuring: jobmon could not start"
	b := newBench(t)
	run := func(command string) *script { return b.run("unset GORACE; ulimit -v 100000; " + command) }
	run(`jobmon run --dir x -- echo ran`).wantStdout("ran\n").wantMessages(warning)
	run(`JOBMON_STRICT=off jobmon run /bin/echo -- ran`).wantStdout("-- ran\n").wantMessages(warning)
	run(`JOBMON_STRICT=1 jobmon run --strict=no -- echo ran`).wantStdout("ran\n").wantMessages(warning)
	run(`jobmon run --quiet echo ran`).wantStatus(125).wantMessages(warning, "put -- before it")
	for _, strict := range []string{"jobmon run --strict", "jobmon run --strict Yes", "JOBMON_STRICT=on jobmon run"} {
		run(strict+" -- echo ran").wantStatus(1).wantStdout("").wantMessages(warning, "because of --strict")
	}
}

func TestACommandReplacesALoggerThatItDidNotStart(t *testing.T) {
	b := newBench(t)
	s := b.start(`jobmon start --job-id 1; exec jobmon run --job-id 1 -- sh -c 'echo ready >ready; exec sleep 600'`)
	b.awaitFile("ready", "ready")
	rig.Must(t, syscall.Kill(b.logger("HOME="+b.dir), syscall.SIGKILL))
	rig.Eventually(t, "a second segment", func() bool {
		logs, _ := filepath.Glob(b.dir + "/*.log")
		return strings.Count(rig.Text(logs...), "job_start") == 2
	})
	rig.Must(t, s.cmd.Process.Signal(syscall.SIGTERM))
	s.wait().wantStatus(143).wantMessages("job 1 ", "CPU", "jobsum")
	b.wantNothingLeft()
}

func TestManyRanksFitALowProcessLimit(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("it takes root to become a user who has no other processes")
	}
	const ranks = 128
	b := newBenchAlone(t)
	b.write(map[string]string{"job": fmt.Sprintf(`ulimit -u 512; mkfifo go; exec 3<>go; touch started
		export SLURM_JOB_ID=%s SLURM_STEP_ID=0 SLURM_JOB_NODELIST=$(hostname)
		for rank in {1..%[2]d}; do
			SLURM_PROCID=$rank jobmon run --quiet --strict --disable scheduler,cgroup -- sh -c 'echo >>started; read -r _ <&3; echo ran' &
		done
		until [ $(wc -l <started) = %[2]d ] || [ $(jobs -r | wc -l) != %[2]d ]; do sleep 0.2; done
		printf '\n%%.0s' {1..%[2]d} >&3; wait`, b.jobID(), ranks)})
	b.run(fmt.Sprintf(`mkdir -m 755 bin; install "$(type -p jobmon)" bin; setpriv --reuid=%d --regid=65534 --clear-groups bash job`, 3_000_000+os.Getpid())).
		wantStdout(strings.Repeat("ran\n", ranks)).wantMessages()
	want(t, "segments", len(b.job().Nodes[0].Starts), 1)
	b.job().Whole(t, "completed")
}
