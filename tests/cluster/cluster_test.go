// Package cluster tests jobmon on a real two-node Slurm with real job cgroups,
// in the virtual machine of ../slurm-vm. Each boot runs many scenarios; what
// they do is in testdata, and what must come of them is here.
package cluster

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// outcome is the directory that a scenario left.
type outcome struct {
	*testing.T
	slurm
	setup
	dir string
}

func boot(t *testing.T, o outcome, scenarios []string) {
	vm, args := filepath.Join(rig.Top(), "tests/slurm-vm/slurm-vm"), []string{"--suite", o.suite}
	if out, err := exec.Command(vm, append(args, "--prepare")...).CombinedOutput(); err != nil {
		rig.Unavailable(t, "there is no Slurm cluster to test on: "+strings.TrimSpace(string(out)))
	}
	t.Parallel() // a guest waits for much of its time
	work := prepare(t)
	run(t, work, o.build)
	if slices.Contains(scenarios, "installed") {
		install(t, work)
	}
	args = append(args, "--cgroup", o.cgroup, "--timeout", "3000", "--logs", work+"/logs", "--prolog", work+"/prolog.sh", "--epilog", work+"/epilog.sh")
	if o.prologFlags != "" {
		args = append(args, "--conf", "PrologFlags="+o.prologFlags)
	}
	if o.nfs && o.suite != "" {
		args = append(args, "--nfs")
	}
	runGuest(t, vm, append(append(args, work, work+"/guest.sh"), scenarios...))
	if found := rig.Text(work, "version.txt"); !strings.Contains(found, " "+o.version+".") {
		t.Errorf("the guest has %s, not Slurm %s; update slurms and the docs", strings.TrimSpace(found), o.version)
	}
	for _, name := range scenarios {
		t.Run(name, func(t *testing.T) {
			o.T, o.dir = t, filepath.Join(work, name)
			defer func() {
				if t.Failed() {
					t.Logf("the job printed:\n%s", o.output())
				}
			}()
			o.wantNoHarm()
			all := checks()
			maps.Copy(all, o.checks)
			all[name](o)
		})
	}
}

// runGuest boots again if the guest's kernel stops, which is the emulator's
// fault and says nothing of jobmon. No scenario that has ended is run twice.
func runGuest(t *testing.T, vm string, args []string) {
	const testBedFailed, mostBoots = 125, 3
	for boots := 1; ; boots++ {
		cmd := exec.Command(vm, args...)
		out, err := cmd.CombinedOutput()
		if t.Logf("%s", out); err == nil {
			return
		}
		if cmd.ProcessState.ExitCode() != testBedFailed || boots == mostBoots {
			t.Fatal(err)
		}
	}
}

// prepare makes the directory that the guest shares. It is kept after a
// failure, and with JOBMON_TEST_KEEP.
func prepare(t *testing.T) string {
	work, err := os.MkdirTemp("", "jobmon-cluster-")
	rig.Must(t, err)
	t.Cleanup(func() {
		if t.Failed() || os.Getenv("JOBMON_TEST_KEEP") != "" {
			t.Logf("the jobs' files and Slurm's logs are in %s", work)
		} else {
			_ = os.RemoveAll(work)
		}
	})
	rig.Must(t, os.Chmod(work, 0o777))
	rig.Must(t, os.CopyFS(work, os.DirFS("testdata")))
	rig.Must(t, rig.Build(work+"/bin", "./tests/cluster/counters"))
	run(t, work, "mpicc -o bin/hello hello.c")
	return work
}

func run(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (o outcome) wantNoHarm() {
	if problems := rig.Text(o.dir, "problems.txt") + rig.Text(o.dir, "left-running.txt"); problems != "" {
		o.Errorf("stuck, or left running: %s", problems)
	}
	o.wantPrinted("no log appeared", 0)
	want(o, "the nodes", rig.Text(o.dir, "node-states.txt"), "n1 idle\nn2 idle\n")
	if litter, _ := filepath.Glob(o.dir + "/.jobmon*"); litter != nil {
		o.Errorf("left behind: %v", litter)
	}
}

func (o outcome) output() string { return rig.Text(o.dir, "output.txt") }

func (o outcome) job(subdir ...string) rig.Job {
	o.Helper()
	return rig.ReadJob(o.T, filepath.Join(o.dir, filepath.Join(subdir...)))
}

func (o outcome) wantPrinted(text string, times int) {
	o.Helper()
	if got := strings.Count(o.output(), text); got != times {
		o.Errorf("the job printed %q %d times, want %d", text, got, times)
	}
}

// wantMessages counts jobmon's lines, but not those on advice: the nodes share CPUs, and may starve each other.
func (o outcome) wantMessages(lines int) {
	o.Helper()
	o.wantPrinted("jobmon: ", lines+strings.Count(o.output(), "jobmon: advice so far")+strings.Count(o.output(), "jobmon: jobsum may have advice"))
}

// slurmState returns Slurm's own verdict on the scenario's last job.
func (o outcome) slurmState() string {
	log := rig.Text(o.dir, "jobcomp.log")
	return strings.Fields(log[strings.LastIndex(log, "JobState=")+len("JobState="):])[0]
}

func want[T comparable](o outcome, what string, got, wanted T) {
	o.Helper()
	if got != wanted {
		o.Errorf("%s = %v, want %v", what, got, wanted)
	}
}

func checks() map[string]func(outcome) {
	return map[string]func(outcome){
		"accuracy": accuracy, "mpi": mpi, "ranks": ranks, "steps": steps, "one_node": oneNode, "farm": farm, "salloc": salloc,
		"signals": signals, "warnings": warnings, "renamed": renamed, "installed": installed, "pbs": pbs, "throttled": throttled,
		"disk_full": diskFull, "frozen": frozen, "node_dies": nodeDies, "suspended": suspended, "clock_steps": clockSteps,
		"no_stop": noStop, "cancel_run": cancelled, "cancel_start": cancelledWithGrace, "unlimited": unlimited,
		"cancel_one": oneNodeEnds("CANCELLED", schema.OutcomeCancelled), "time_limit_one": oneNodeEnds("TIMEOUT", schema.OutcomeTimeout),
		"cancel_shell": cancelledWithTraps, "time_limit": timeLimit, "oom": oom,
		"site_plain": sitePlain, "site_idle": siteIdle, "site_cancel": cancelled, "site_oom": oom, "site_time_limit": timeLimit,
		"site_array": siteArray, "site_shared": siteShared, "site_requeue": siteRequeue, "site_and_user": siteAndUser,
		"site_unwritable": siteUnwritable, "site_planted": sitePlanted, "site_no_epilog": siteNoEpilog,
		"site_and_user_cancel": cancelled, "advised": advised, "site_confined": siteConfined,
		"new_directory": newDirectory, "shown_early": shownEarly, "attach": attach, "shebang": shebang, "left_alone": leftAlone,
	}
}
