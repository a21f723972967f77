package scheduler

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
)

// Env is an environment, as os.Environ gives it.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

// First returns the first of the variables that has a value.
func (e Env) First(names ...string) string {
	for _, name := range names {
		if value := e.Get(name); value != "" {
			return value
		}
	}
	return ""
}

// Without returns e less the variables whose names begin with one of prefixes.
func (e Env) Without(prefixes ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// Program finds one of the scheduler's or the system's programs. Prologues and
// PBS tasks have little or no PATH, so the usual places follow it. Relative
// entries are passed over: root must not run what a user left in a directory.
func (e Env) Program(name string) (string, error) {
	dirs := filepath.SplitList(cmp.Or(e.Get("PATH"), "/usr/local/bin:/usr/bin:/bin:/opt/slurm/bin"))
	if e.Get("PATH") == "" && e.Get("SLURM_CONF") != "" {
		dirs = append(dirs, filepath.Join(filepath.Dir(filepath.Dir(e.Get("SLURM_CONF"))), "bin"))
	}
	for _, dir := range append(dirs, filepath.Join(e.pbsExec(), "bin")) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); filepath.IsAbs(path) && err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}

func (e Env) pbsExec() string {
	conf, _ := os.ReadFile(cmp.Or(e.Get("PBS_CONF_FILE"), "/etc/pbs.conf")) // absent without PBS
	return cmp.Or(e.Get("PBS_EXEC"), Env(strings.Fields(string(conf))).Get("PBS_EXEC"), "/opt/pbs")
}

// count parses a whole number that is not negative, or returns nil.
func count(text string) *int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return nil
	}
	return &n
}

func countOrZero(text string) int { return opt.Value(count(text)) }

// mpiTask recognises a rank of mpirun, whose daemons are what the scheduler sees.
func mpiTask(env Env, host string) *Task {
	if env.First("OMPI_COMM_WORLD_RANK", "MPI_LOCALRANKID", "PALS_RANKID") == "" {
		return nil
	}
	task := &Task{
		Launch: "mpi:" + env.First("PMIX_NAMESPACE", "PALS_APID", "SLURM_STEP_ID", "PBS_TASKNUM"),
		Rank:   env.First("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "MPI_LOCALRANKID"),
	}
	if ranks := env.First("OMPI_COMM_WORLD_SIZE", "PMI_SIZE"); ranks != "" && ranks == env.First("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS") {
		task.Nodes = []string{host}
	}
	return task
}
