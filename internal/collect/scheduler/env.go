package scheduler

import (
	"cmp"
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

// Count parses a whole number that is not negative, or returns nil.
func Count(text string) *int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return nil
	}
	return &n
}

// CountOrZero is [Count] with 0 for nil.
func CountOrZero(text string) int { return opt.Value(Count(text)) }

// MPITask recognises a rank of mpirun, whose daemons are what the scheduler sees.
// launch is the scheduler's name for those daemons.
func MPITask(env Env, host, launch string) *Task {
	if env.First("OMPI_COMM_WORLD_RANK", "MPI_LOCALRANKID", "PALS_RANKID") == "" {
		return nil
	}
	task := &Task{
		Launch: "mpi:" + cmp.Or(env.First("PMIX_NAMESPACE", "PALS_APID"), launch),
		Rank:   env.First("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "MPI_LOCALRANKID"),
	}
	if ranks := env.First("OMPI_COMM_WORLD_SIZE", "PMI_SIZE"); ranks != "" && ranks == env.First("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS") {
		task.Nodes = []string{host}
	}
	return task
}
