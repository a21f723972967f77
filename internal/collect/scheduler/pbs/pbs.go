// Package pbs reads the variables of OpenPBS, PBS Professional and Torque, asks
// qstat about a job, and starts tasks with pbs_tmrsh or pbsdsh.
package pbs

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// Scheduler is PBS. Its methods are described at [scheduler.Scheduler].
type Scheduler struct{ scheduler.Absent }

// Traits returns the fixed facts of PBS.
func (Scheduler) Traits() scheduler.Traits {
	return scheduler.Traits{
		Name: "pbs", Title: "PBS",
		JobVariable: "PBS_JOBID", NodeListVariable: "PBS_NODEFILE", ScratchVariable: "PBS_JOBFS",
		QueryProgram: "qstat", Launchers: []string{"pbs_tmrsh", "pbsdsh"}, Helpers: []string{"pbs_demux", "qstat"},
		Grace: 5 * time.Second, SignalsSession: true, ArrayInHook: true,
		InsteadOfAttach: "PBS cannot start a task in a running job from outside it. qstat -f JOBID shows what the job has used so far. " +
			"If you can log in to its node, jobmon node --job-id JOBID --cgroup DIR measures the job's cgroup there. " +
			"Next time, put jobmon run -- before the command in the job script.",
		CgroupFix: "pbs_cgroups hook",
		Fixes: map[string]string{
			schema.SourceCPU:    "enable the hook's cpuacct",
			schema.SourceCpuset: "enable the hook's cpuset",
			schema.SourceMemory: "enable the hook's memory",
		},
	}
}

// Launch returns a command for each node. It uses no shell and no quoting: both
// programs pass arguments as they are. pbs_tmrsh is preferred because it tells
// when a task fails.
func (Scheduler) Launch(l scheduler.Launch) (tasks []*exec.Cmd, err error) {
	bin := binDir(l.Env)
	launcher, err := l.Env.Program("pbs_tmrsh", bin)
	target := func(n scheduler.Node) []string { return []string{n.Name} }
	if err != nil {
		if launcher, err = l.Env.Program("pbsdsh", bin); err != nil {
			return nil, fmt.Errorf("pbs_tmrsh is not on PATH, and %w", err)
		}
		target = func(n scheduler.Node) []string { return []string{"-n", strconv.Itoa(n.Line), "--"} }
	}
	for _, n := range l.Job.Nodes {
		cmd := exec.Command(launcher, append(target(n), l.Argv(n.Name)...)...)
		cmd.Env, tasks = l.Env, append(tasks, cmd)
	}
	return tasks, nil
}

// binDir returns where PBS's programs are. Hooks and tasks do not have it on PATH.
func binDir(env scheduler.Env) string {
	conf, _ := os.ReadFile(cmp.Or(env.Get("PBS_CONF_FILE"), "/etc/pbs.conf")) // Torque has none
	return filepath.Join(cmp.Or(env.Get("PBS_EXEC"), scheduler.Env(strings.Fields(string(conf))).Get("PBS_EXEC"), "/opt/pbs"), "bin")
}
