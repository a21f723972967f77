package client

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

// DefaultDir gives the output directory its default, if no flag or variable has
// set it. With otherwise "", the directory may stay unset.
func (c *Client) DefaultDir(otherwise string) {
	dir := cmp.Or(c.Env.Get("HPC_DASHBOARD_DIR"), otherwise)
	if c.Settings.Dir != "" || dir == "" {
		return
	}
	var err error
	if c.Settings.Dir, err = filepath.Abs(dir); err != nil {
		c.Settings.Dir = fmt.Sprintf("/proc/%d/cwd", os.Getpid()) // it has been removed, and the logger will say so
	}
}

// detect returns the job that this process is in, as the flags have it.
func (c *Client) detect(role config.Role) (*config.Plan, error) {
	p := &config.Plan{Role: role, Settings: c.Settings, Host: config.Hostname(c.Settings.Sysroot)}
	var err error
	p.Job, err = known.Detect(c.process(p))
	p.Job.Apply(p.Overrides)
	return p, err
}

// process describes this process to a scheduler.
func (c *Client) process(p *config.Plan) scheduler.Process {
	cgroups, _ := os.ReadFile(p.Sysroot + "/proc/self/cgroup") // it only confirms
	self := scheduler.Process{Env: c.Env, Host: p.Host, Cgroups: string(cgroups)}
	session, _ := unix.Getsid(0) // it cannot fail for this process
	if leader, err := procfs.FS("").Stat(session); err == nil {
		parent, _ := procfs.FS("").Stat(leader.Parent) // hidepid may hide it
		self.SessionStart, self.SessionParent = time.Now().Add(-leader.Age()), parent.Name()
	}
	return self
}

// Plan returns what a logger that was started here would be told. An error is
// about the node list alone.
func (c *Client) Plan() (*config.Plan, error) {
	p, err := c.detect(config.Local)
	if p.Job.Identity.UserID == "" {
		p.Job.Identity.UserID = ownName()
	}
	return p, err
}

// planFor returns the plan for measuring the process root.
func (c *Client) planFor(role config.Role, root func(*config.Plan) int) *config.Plan {
	p, err := c.Plan()
	if err != nil {
		c.Warn("measuring this node only: %v", err)
	}
	p.Role, p.TreePID = role, root(p)
	if id := &p.Job.Identity; id.JobID == "" {
		id.JobID, p.Job.Nodes = localID(p.TreePID), []scheduler.Node{{Name: p.Host}}
	}
	if p.LogName != "" && len(p.Job.Nodes) > 1 && !p.SingleNode && !strings.Contains(p.LogName, "{host}") {
		c.Warn("using the usual file names: without {host}, every node would write %s", p.LogName)
		p.LogName = ""
	}
	return p
}

func ownName() string {
	if account, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil {
		return account.Username
	}
	return ""
}

// localID names a job outside a scheduler after its root process, so that the
// regions of one script are one job.
func localID(pid int) string {
	stat, _ := procfs.FS("").Stat(pid) // the boot time then stands for its start
	started := time.Now().Add(-stat.Age())
	// Each command works the date out anew, and clocks drift, so it is no finer than
	// the day. The ticks tell two processes with one PID apart, as in containers.
	return fmt.Sprintf("local-%s-%d-%s", started.Format("20060102"), pid, strconv.FormatUint(stat.StartTicks%(36*36*36), 36))
}

// script returns the process whose end is the end of a region: the job script,
// or outside a scheduler the caller.
func script(p *config.Plan) int {
	var top int
	if variable := p.JobVariable(); variable != "" && p.Job.Task == nil {
		for _, pid := range procfs.FS("").Lineage(os.Getppid()) {
			if !procfs.FS("").HasVariable(pid, variable) {
				break
			}
			top = pid
		}
	}
	return cmp.Or(top, os.Getppid())
}
