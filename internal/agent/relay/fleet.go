package relay

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// ComplaintPrefix begins each line that a launched logger prints about itself.
const ComplaintPrefix = "jobmon on "

// fleet is the scheduler's launcher processes, which last as long as the loggers.
type fleet struct {
	inputs   []*os.File // of each srun; none under PBS
	gone     chan struct{}
	troubles troubles

	launchers []*exec.Cmd
	mu        sync.Mutex
	said      string // the first complaint
	status    string // of the first launcher to end
	failures  int    // nodes that will not start
}

// launchFleet starts a logger for p on each of nodes.
func launchFleet(p config.Plan, nodes []scheduler.Node, env scheduler.Env) (*fleet, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	node := func(name string) []string {
		p.Job.NodeName = name
		text, _ := json.Marshal(p) // it holds nothing that can fail
		return []string{self, "node", "--plan", string(text)}
	}
	f := &fleet{gone: make(chan struct{})}
	if p.Job.Scheduler() == scheduler.Slurm {
		err = f.addSlurmSteps(&p, len(nodes), node(""), env)
	} else {
		err = f.addPBSTasks(nodes, node, env)
	}
	if err != nil {
		return nil, err
	}
	return f, f.start()
}

// addSlurmSteps adds one step, unless that would be given only some of the job's
// GPUs. A step can ask for all of them only where each of its nodes has as many.
func (f *fleet) addSlurmSteps(p *config.Plan, nodes int, logger []string, env scheduler.Env) error {
	var shares []scheduler.GPUShare
	if !p.Disables(schema.SourceScheduler) && !p.Disables(schema.SourceGPU) {
		shares = p.Job.AskGPUShares(nodes, env)
	}
	if shares == nil {
		return f.addSrun(nodes, logger, env)
	}
	for _, share := range shares {
		flags := []string{"--gpus-per-node=" + strconv.Itoa(share.GPUs)}
		if share.GPUs == 0 {
			flags[0] = "--gres=none"
		} else if share.Nodes == 1 { // Slurm 22.05 can refuse the other form
			flags[0] = "--gpus=" + strconv.Itoa(share.GPUs)
		}
		if len(shares) > 1 {
			flags = append(flags, "--nodelist="+share.Hostlist)
		}
		if err := f.addSrun(share.Nodes, append(flags, logger...), env.Without("SLURM_GPUS=", "SLURM_GPUS_PER_", "SLURM_GRES=")); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) addSrun(nodes int, arguments []string, env scheduler.Env) error {
	srun, err := env.Program("srun")
	if err != nil {
		return err
	}
	count := strconv.Itoa(nodes)
	cmd := exec.Command(srun, append([]string{
		"--overlap", "--nodes=" + count, "--ntasks=" + count, "--ntasks-per-node=1", "--job-name=jobmon",
		// A logger is no MPI rank, and its end must not end the others.
		"--mpi=none", "--cpu-bind=none", "--kill-on-bad-exit=0", "--wait=0",
	}, arguments...)...)
	// srun reads the job's own layout from these, and would refuse or redirect ours.
	cmd.Env = env.Without(
		"SRUN_", "SLURM_NTASKS", "SLURM_NPROCS=", "SLURM_CPUS_PER_", "SLURM_TRES_PER_TASK=", "SLURM_GPUS_PER_TASK=",
		"SLURM_GPU_BIND=", "SLURM_TRES_BIND=", "SLURM_GPU_FREQ=",
		"SLURM_DISTRIBUTION=", "SLURM_HOSTFILE=", "SLURM_ARBITRARY_NODELIST=", "SLURM_HINT=", "SLURM_CPU_BIND", "SLURM_EXCLUSIVE=",
		"SLURM_STDINMODE=", "SLURM_STDOUTMODE=", "SLURM_STDERRMODE=", "SLURM_LABELIO=", "SLURM_TIMELIMIT=",
		"SLURM_TASK_PROLOG=", "SLURM_TASK_EPILOG=", "SLURM_PROLOG=", "SLURM_EPILOG=", "SLURM_CPU_FREQ_REQ=",
	)
	tasksInput, input, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.Stdin, f.inputs, f.launchers = tasksInput, append(f.inputs, input), append(f.launchers, cmd)
	return nil
}

// addPBSTasks uses no shell and no quoting: both programs pass arguments as
// they are. pbs_tmrsh is preferred because it tells when a task fails.
func (f *fleet) addPBSTasks(nodes []scheduler.Node, logger func(string) []string, env scheduler.Env) error {
	launcher, err := env.Program("pbs_tmrsh")
	target := func(n scheduler.Node) []string { return []string{n.Name} }
	if err != nil {
		if launcher, err = env.Program("pbsdsh"); err != nil {
			return fmt.Errorf("pbs_tmrsh is not on PATH, and %w", err)
		}
		target = func(n scheduler.Node) []string { return []string{"-n", strconv.Itoa(n.Line), "--"} }
	}
	for _, n := range nodes {
		cmd := exec.Command(launcher, append(target(n), logger(n.Name)...)...)
		cmd.Env, f.launchers = env, append(f.launchers, cmd)
	}
	return nil
}

func (f *fleet) start() error {
	hears, says, err := os.Pipe()
	if err != nil {
		return err
	}
	defer says.Close()
	heard := make(chan struct{})
	go func() { defer close(heard); f.listen(hears) }()
	var running sync.WaitGroup
	for _, cmd := range f.launchers {
		cmd.Stdout, cmd.Stderr = says, says
		if err := cmd.Start(); err != nil {
			f.kill()
			return err
		}
		running.Go(func() { f.ended(cmd, cmd.Wait()) })
	}
	go func() {
		running.Wait()
		select { // for their last words
		case <-heard:
		case <-time.After(100 * time.Millisecond):
		}
		close(f.gone)
	}()
	return nil
}

func (f *fleet) listen(output *os.File) {
	defer output.Close()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		f.mu.Lock()
		if strings.Contains(line, ComplaintPrefix) && strings.Contains(line, ": not measuring: ") ||
			strings.Contains(line, "execve()") {
			f.failures++
		} else {
			f.troubles.note(line)
		}
		if !strings.Contains(strings.ToLower(line), "warning") {
			f.said = cmp.Or(f.said, line)
		}
		f.mu.Unlock()
	}
}

func (f *fleet) ended(cmd *exec.Cmd, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failures++
	f.status = cmp.Or(f.status, fmt.Sprintf("%s ended with %v", filepath.Base(cmd.Path), cmp.Or[any](err, "no error")))
}

// failed returns how many nodes are known not to have a logger.
func (f *fleet) failed() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failures
}

// complaint returns the best account of what went wrong.
func (f *fleet) complaint() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return fmt.Sprintf("%.300s", cmp.Or(f.said, f.status, fmt.Sprintf("no sign of life in %v", launchPatience)))
}

// kill uses TERM, on which srun takes its step along.
func (f *fleet) kill() {
	for _, cmd := range f.launchers {
		if cmd.Process != nil {
			_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		}
	}
}

func umask() int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return mask
}
