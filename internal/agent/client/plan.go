package client

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// detect returns the job that this process is in, as the flags have it.
func (c *Client) detect(role config.Role) (*config.Plan, error) {
	p := &config.Plan{Role: role, Settings: c.Settings, Host: config.Hostname(c.Settings.Sysroot)}
	var err error
	p.Job, err = scheduler.Detect(c.Env, p.Host)
	cgroups, _ := os.ReadFile(p.Sysroot + "/proc/self/cgroup") // it only confirms
	p.Job.NoteCgroups(string(cgroups))
	p.Job.Apply(p.Overrides)
	return p, err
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
	var boot unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &boot) // likewise the present
	started := time.Now().Add(time.Duration(stat.StartTicks*procfs.NsecPerTick) - time.Duration(boot.Nano()))
	// Each command works the date out anew, and clocks drift, so it is no finer than
	// the day. The ticks tell two processes with one PID apart, as in containers.
	return fmt.Sprintf("local-%s-%d-%s", started.Format("20060102"), pid, strconv.FormatUint(stat.StartTicks%(36*36*36), 36))
}

// script returns the process whose end is the end of a region: the job script,
// or outside a scheduler the caller.
func script(p *config.Plan) int {
	var top int
	if variable := p.Job.Variable(); variable != "" && p.Job.Task == nil {
		for _, pid := range procfs.FS("").Lineage(os.Getppid()) {
			if !procfs.FS("").Carries(pid, variable) {
				break
			}
			top = pid
		}
	}
	return cmp.Or(top, os.Getppid())
}
