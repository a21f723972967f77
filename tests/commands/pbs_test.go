package commands

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// inPBSJob is a two-node subjob, with the stand-ins of testdata/pbs. launcher is "tmrsh" or "dsh".
func inPBSJob(t *testing.T, launcher string) *bench {
	b := newBench(t)
	standIns, err := filepath.Abs("testdata/pbs")
	rig.Must(t, err)
	if out, err := exec.Command(standIns+"/on-host", "n1", "true").CombinedOutput(); err != nil {
		rig.Unavailable(t, "the nodes need host names of their own: "+string(out))
	}
	b.env[0] += ":" + standIns + ":" + standIns + "/" + launcher
	b.env = append(b.env, "PBS_BED="+b.dir, "PBS_JOBID="+b.jobID()+"[3].head", "PBS_NODEFILE="+b.dir+"/nodes", "PBS_TASKNUM=1", "PBS_JOBCOOKIE=secret")
	b.write(map[string]string{
		"nodes":  "n1.example.org\nn1.example.org\nn2.example.org\nn2.example.org\n",
		"answer": rig.Text(rig.Top(), "internal/collect/scheduler/pbs/testdata/qstat-subjob.txt"),
	})
	rig.Must(t, syscall.Mkfifo(b.dir+"/demux", 0o600))
	return b
}

// submit starts a job script on n1, beside the process that collects its tasks' output.
func (b *bench) submit(text string) *script {
	b.write(map[string]string{"job.sh": "umask 027\n" + text})
	s := b.start(`cat <>demux >tasks.out 2>&1 & exec on-host n1 bash job.sh`)
	b.Cleanup(func() { _ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL) })
	return s
}

func eachLauncher(t *testing.T, test func(t *testing.T, b *bench)) {
	for _, launcher := range []string{"tmrsh", "dsh"} {
		t.Run(launcher, func(t *testing.T) { test(t, inPBSJob(t, launcher)) })
	}
}

func TestPBSJobAcrossNodes(t *testing.T) {
	eachLauncher(t, func(t *testing.T, b *bench) {
		b.submit(`jobmon run -- sh -c 'jobmon mark solve; workload spin 0.3; sleep 1.2; exit 3'`).wait().wantStatus(3).wantMessages("on 2 nodes", "of 4 CPUs", "jobsum")
		job := b.job()
		m := job.Whole(t, "failed with exit status 3", "n1", "n2")
		want(t, "identity", fmt.Sprint(m.JobName, m.Project, m.ArrayJobID, *m.ArrayIndex), "arrunknown"+b.jobID()+"[].head3")
		want(t, "booking", fmt.Sprint(*m.SUInputs.NCPUs, *m.SUInputs.MemBytes, m.BookedWalltime), "4 107374182400:10:00")
		for _, node := range job.Nodes {
			want(t, node.Hostname, fmt.Sprint(node.Marks, *node.Starts[0].BookedCPUs, node.Saved.BookedWalltimeSec), "[solve] 2 600")
		}
		rig.Between(t, "n1's CPU time", m.PerNode[0].CPUCoreSeconds, 0.28, 2)
		want(t, "questions", b.text("questions"), "-f "+m.JobID+"\n")
		b.run(`stat -c %a psutil_* | uniq; ls -A | grep '^\.'; grep -l secret psutil_*; cat tasks.out`).wantStdout("640\n")
		b.wantNothingLeft()
	})
}

func TestQdel(t *testing.T) {
	for name, text := range map[string]string{
		"run":   `jobmon run -- sh -c 'trap "echo TERM >>got; sleep 1; exit 143" TERM; echo ready >ready; sleep 600 & wait'`,
		"start": `jobmon start; echo ready >ready; sleep 600`,
		"shell": `eval "$(jobmon shell)"; telemetry_start; echo ready >ready; sleep 600`,
	} {
		t.Run(name, func(t *testing.T) {
			eachLauncher(t, func(t *testing.T, b *bench) {
				s := b.submit(text)
				b.awaitFile("ready", "ready")
				// TERM goes to the script's session, which breaks the tasks' output, and to
				// tasks on its node. No new task starts.
				b.write(map[string]string{"deleted": ""})
				sessions := strconv.Itoa(s.cmd.Process.Pid) + "," + strings.TrimSpace(b.text("task-n1"))
				rig.Must(t, exec.Command("pkill", "-TERM", "-s", sessions).Run())
				s.wait()
				b.wantNothingLeft()
				b.job().Whole(t, "terminated: SIGTERM", "n1", "n2")
				if name == "run" {
					want(t, "signals", b.text("got"), "TERM\n")
				}
			})
		})
	}
}

func TestQdelOfOneNode(t *testing.T) {
	b := inPBSJob(t, "tmrsh")
	b.write(map[string]string{"nodes": "n1\n"})
	s := b.submit(`jobmon start --disable scheduler,cgroup; echo ready >ready; sleep 600`)
	b.awaitFile("ready", "ready")
	rig.Must(t, exec.Command("pkill", "-TERM", "-s", strconv.Itoa(s.cmd.Process.Pid)).Run())
	s.wait()
	b.wantNothingLeft()
	b.job().Whole(t, "terminated: SIGTERM", "n1")
}

func TestAPBSNodeThatCannotBeReached(t *testing.T) {
	b := inPBSJob(t, "tmrsh")
	b.submit(`PBS_BED_DOWN=n2.example.org jobmon run --quiet -- echo ran`).wait().wantStdout("ran\n").wantMessages("no logger has started on n2: pbs_tmrsh: host")
	want(t, "missing", fmt.Sprint(b.job().Merged.NodesMissing), "[n2]")
}

// owner is whom a site's logger becomes: another user, if these tests are root's.
func owner(t *testing.T) (name, group, uid string) {
	account, err := user.Current()
	if os.Geteuid() == 0 {
		account, err = user.Lookup("nobody")
	}
	rig.Must(t, err)
	g, err := user.LookupGroupId(account.Gid)
	rig.Must(t, err)
	return account.Username, g.Name, account.Uid
}

// example copies one of the files that sites are given, with this bench's paths.
func (b *bench) example(name string) {
	text := strings.NewReplacer("/usr/bin/jobmon", os.Getenv(binVariable)+"/jobmon", "/scratch/jobmon", b.dir).Replace(rig.Text(rig.Top(), "examples/pbs", name))
	b.write(map[string]string{name: text})
}

func TestTheClassicPrologueAndEpilogue(t *testing.T) {
	b := inPBSJob(t, "tmrsh")
	name, group, uid := owner(t)
	b.example("prologue.sh")
	b.example("epilogue.sh")
	arguments := fmt.Sprintf(` "$id" %s %s`, name, group)
	const asPBS = `id=$PBS_JOBID; unset PBS_JOBID PBS_NODEFILE; on-host n1 `
	b.run(asPBS + "./prologue.sh" + arguments).wantStatus(0).wantMessages()
	b.awaitFile(name+"/*.log", "job_log")
	b.run(asPBS + "./epilogue.sh" + arguments + " demo 153 mem=1gb cput=0 workq null -29").wantStatus(0).wantMessages()
	m := rig.ReadJob(t, b.dir+"/"+name).Merged
	want(t, "the job", fmt.Sprint(m.UserID, m.NodesMissing, m.ExitReason), name+"[n2]terminated: SIGTERM (time limit reached)")
	b.run("stat -c '%u %a' " + name + " " + name + "/* | uniq").wantStdout(uid + " 750\n" + uid + " 640\n")
}

func TestAJobMeasuresTheNodesThatTheClassicPrologueDoesNot(t *testing.T) {
	b := inPBSJob(t, "tmrsh")
	const site = `id=$PBS_JOBID; unset PBS_JOBID PBS_NODEFILE; on-host n1 jobmon %s --dir $PWD "$id" $(id -un) $(id -gn)`
	b.write(map[string]string{"job/cpu.stat": "usage_usec 1\n", "job/memory.current": "1\n"})
	b.run(fmt.Sprintf(site, "prolog --cgroup job --disable network")).wantMessages()
	b.awaitFile("*_n1.log", "job_start")
	b.submit(`jobmon run --quiet -- jobmon mark solve`).wait().wantStatus(0).wantMessages()
	b.run(fmt.Sprintf(site, "epilog --status 0")).wantMessages()
	job := b.job()
	job.Whole(t, "completed", "n1", "n2")
	want(t, "marks", fmt.Sprint(job.Nodes[0].Marks, job.Nodes[1].Marks), "[solve] [solve]")
}

// hooked is a job under the example hook, whose loggers have started on both nodes.
type hooked struct {
	*bench
	user, group, uid string
}

func underTheHook(t *testing.T, variables string) hooked {
	h := hooked{bench: inPBSJob(t, "tmrsh")}
	if _, err := os.Stat("/usr/bin/python3"); err != nil {
		rig.Unavailable(t, "the hook needs /usr/bin/python3")
	}
	h.user, h.group, h.uid = owner(t)
	h.example("jobmon_hook.py")
	h.event("EVENT=begin "+variables, "n1", "n2")
	h.awaitFile(h.user+"/*_n1.log", "job_log")
	h.awaitFile(h.user+"/*_n2.log", "job_log")
	return h
}

func (h hooked) event(variables string, hosts ...string) {
	for _, host := range hosts {
		h.run(fmt.Sprintf(`ID=$PBS_JOBID; unset PBS_JOBID PBS_NODEFILE; export ID OWNER=%s GROUP=%s %s
			PYTHONPATH=$(dirname $(type -p on-host)) on-host %s python3 -B jobmon_hook.py`, h.user, h.group, variables, host)).wantStdout("accepted\n").wantMessages()
	}
}

func TestTheHook(t *testing.T) {
	h := underTheHook(t, "")
	h.event("EVENT=epilogue STATUS=271 USED=3", "n2", "n1")
	h.event("EVENT=end STATUS=271 USED=3", "n2", "n1")
	m := rig.ReadJob(t, h.dir+"/"+h.user).Whole(t, "", "n1", "n2")
	want(t, "identity", fmt.Sprint(m.JobName, m.Project, m.Attempt, m.ExitReason), "--strict $(x)acct12terminated: SIGTERM")
	want(t, "booking", fmt.Sprint(*m.SUInputs.NCPUs, *m.SUInputs.NGPUs, *m.SUInputs.MemBytes, m.BookedWalltimeSec), "3 0 1073741824 600")
	want(t, "PBS's time", fmt.Sprintln(m.SUInputs.WalltimeUsedSec, m.SUInputs.WalltimeSource, math.Round(*m.ReservedCoreHours*3600)), "3 scheduler 9\n")
	h.run("stat -c '%u %a' " + h.user + "/* | uniq; cat questions").wantStdout(h.uid + " 640\n")
}

func TestHowTheHookSeesAJobEnd(t *testing.T) {
	for _, c := range []struct {
		name, variables, said string
		walltimeSec           float64
	}{
		{"normally", "EVENT=epilogue STATUS=0 USED=10", "completed", 10},
		{"qdel", "EVENT=epilogue STATUS=271 USED=11", "cancelled", 11},
		{"forced, and reaped", "EVENT=end STATUS=265 USED=11", "cancelled", 11},
		{"forced, and not reaped", "EVENT=end STATUS=0 USED=200 STATE=running", "cancelled", 300},
		{"qrerun", "EVENT=epilogue STATUS=-11 USED=11", "cancelled and requeued", 11},
		{"walltime", "EVENT=epilogue STATUS=-29 USED=610", "timed out", 610},
		{"walltime before 22.05", "EVENT=epilogue STATUS=265 USED=620", "timed out", 620},
		{"mem", "EVENT=epilogue STATUS=-27 USED=11", "out of memory", 11},
		{"cput", "EVENT=epilogue STATUS=-28 USED=11", "failed with exit status -28 (over its cput limit)", 11},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := underTheHook(t, "")
			h.event(c.variables, "n2", "n1")
			h.run("jobsum " + h.user).wantSaid("): " + c.said)
			rig.Between(t, "the time", h.shown(h.user).SUInputs.WalltimeUsedSec, c.walltimeSec, c.walltimeSec+1)
		})
	}
}

func TestAnExclusiveJobHoldsItsNode(t *testing.T) {
	b := inPBSJob(t, "tmrsh")
	b.write(map[string]string{
		"nodes": "n1\n", "job/cpu.stat": "usage_usec 1\n", "job/memory.current": "1\n", "job/cpuset.cpus": "1000-1015\n",
		"answer": "Job Id: 1\n    exec_host = n1/0\n    Resource_List.ncpus = 1\n    Resource_List.place = scatter:exclhost\n",
	})
	b.submit(`jobmon run --quiet --cgroup job --disable network -- true`).wait().wantStatus(0).wantMessages()
	m := b.job().Merged
	want(t, "asked for and held", fmt.Sprintln(*m.Attempts[0].Booking.NCPUs, *m.SUInputs.NCPUs, m.SUInputs.NCPUsSource), "1 16 whole-nodes\n")
	b.run("jobsum").wantSaid("holds whole nodes")
	b.run("jobmon check").wantSaid("1 CPU, whole nodes, no time limit")
}

func TestTheHookTellsThatAJobIsExclusive(t *testing.T) {
	h := underTheHook(t, "PLACE=free:excl")
	h.event("EVENT=epilogue STATUS=0 USED=1", "n2", "n1")
	want(t, "exclusive", h.shown(h.user).Attempts[0].Booking.Exclusive, true)
}

func TestTheJobStartsWithItsSession(t *testing.T) {
	b := inPBSJob(t, "tmrsh")
	b.write(map[string]string{"nodes": "n1\n"})
	before := float64(time.Now().Unix())
	b.submit(`cp /bin/bash pbs_mom; ./pbs_mom -c 'setsid bash -c "sleep 3; jobmon run --quiet -- true; :"; :'`).wait().wantStatus(0).wantMessages()
	a := b.job().Merged.Attempts[0]
	rig.Between(t, "the start", *a.Booking.JobStart, before-1, a.Start-2.9)
}

func TestASlowQstatIsAskedAgain(t *testing.T) {
	for name, nodes := range map[string]string{"one node": "n1\n", "two": "n1\nn2\n"} {
		t.Run(name, func(t *testing.T) {
			b := inPBSJob(t, "tmrsh")
			b.write(map[string]string{"nodes": nodes, "bin/qstat": "#!/bin/sh\ncd $PBS_BED; [ -e asked ] && exec cat answer; touch asked; exec sleep 60\n"})
			b.run(`sed -i "s/stime = .*/stime = $(date '+%a %b %e %T %Y')/" answer`).wantStatus(0)
			s := b.submit(`jobmon run --quiet -- sh -c 'until [ -e go ]; do sleep 0.1; done'`)
			b.awaitFile("*.manifest.json", "walltime_sec")
			b.write(map[string]string{"go": ""})
			s.wait().wantStatus(0).wantMessages("qstat did not answer")
			for _, m := range []schema.Merged{*b.job().Merged, b.shown(".")} {
				want(t, "the job", fmt.Sprintln(m.JobName, *m.SUInputs.NCPUs, m.BookedWalltime, m.SUInputs.WalltimeSource, len(m.Attempts), m.Outcome), "arr 4 00:10:00 scheduler 1 completed\n")
			}
		})
	}
}

// The login shell dies at once. The script's trap runs only when its command has ended, after the loggers.
func TestATrapThatComesLateGetsTheResult(t *testing.T) {
	for name, nodes := range map[string]string{"one node": "n1\n", "two": "n1\nn2\n"} {
		t.Run(name, func(t *testing.T) {
			b := inPBSJob(t, "tmrsh")
			b.write(map[string]string{"nodes": nodes, "script": `eval "$(jobmon shell)"; telemetry_start
				sh -c 'trap "" TERM; echo ready >ready; until [ -e go ]; do sleep 0.1; done'`})
			s := b.submit("bash script; :")
			b.awaitFile("ready", "ready")
			rig.Must(t, exec.Command("pkill", "-TERM", "-s", strconv.Itoa(s.cmd.Process.Pid)).Run())
			b.awaitFile("*_n1.log", "job_end")
			time.Sleep(2 * time.Second) // for a logger that would not wait to be gone
			b.write(map[string]string{"go": ""})
			s.wait().wantMessages("job "+b.jobID(), "CPU", "jobsum")
			b.wantNothingLeft()
		})
	}
}
