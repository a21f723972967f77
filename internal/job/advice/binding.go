package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeBinding = "binding"
	// Threads queue if some wait for a CPU this much of the time; or this much, where their affinity is unknown.
	boundWaiting, surelyBoundWaiting = 0.33, 0.5
	// Without their affinity, no more than this share of the CPUs may have been busy.
	boundBusyShare = 0.45
)

func (j *job) busiestNode() *node {
	return highest(j.nodes, func(n *node) float64 { return n.busy / n.booked })
}

// room is the CPUs that the job both booked and may use.
func (n *node) room() float64 { return min(n.booked, float64(max(n.CPUs, 1))) }

// isBound reports whether the main program's affinity kept it to a few of the job's CPUs, and it queued for them.
func (j *job) isBound() bool {
	n, p := j.busiestNode(), j.program()
	bound, threads := p.AffinityCPUs, float64(p.ThreadsPeak)
	// With more CPUs busy than that, its other threads have an affinity of their own.
	if bound == 0 || bound > idleCoresShare*n.room() || threads <= bound || n.busy < bound/2 || n.busy > bound+0.5 {
		return false
	}
	return j.waitedForCPU() >= boundWaiting || opt.Value(n.NRunnableAvg) >= crowdedThreads*bound
}

// seemsBound is for logs with no affinity: nothing else makes threads wait for a CPU while CPUs are free.
func (j *job) seemsBound() bool {
	n := j.busiestNode()
	return j.waitedForCPU() >= surelyBoundWaiting && j.shareOfTime(j.CPUThrottledSec) < stalledShare &&
		j.threads() >= 2*max(n.busy, 1) && n.busy >= 0.5 && n.busy+n.others <= boundBusyShare*n.room()
}

// binding: ranks or threads were bound to a few CPUs, while the others stood idle.
func binding(_ *plan, j *job) *finding {
	if !j.cpuObserved() {
		return nil
	}
	n, p := j.busiestNode(), j.program()
	f := &finding{waste: 1 - n.use()}
	crowd := human.Count(cmp.Or(int(p.ThreadsPeak), int(j.threads())), "thread")
	ranks := float64(p.ProcsPeak) > max(math.Round(p.AffinityCPUs), math.Round(n.busy), 1)
	if ranks {
		crowd = fmt.Sprint(p.ProcsPeak, " processes")
	}
	switch {
	case j.isBound():
		f.evidence = fmt.Sprintf("%s of %s could run on only %.0f of %.0f CPUs", crowd, p.Label(), p.AffinityCPUs, n.room())
	case j.seemsBound():
		f.evidence = fmt.Sprintf("%s kept only %s of %.0f CPUs busy", crowd, cpus(n.busy), n.room())
	default:
		return nil
	}
	if waiting := j.waitedForCPU(); waiting >= crowdedWaiting {
		f.evidence += fmt.Sprintf("; some waited for a CPU %s of the time", human.Percent(100*waiting))
	}
	var remedy string
	remedy, f.script = j.rebind(ranks, max(int(n.room())/int(min(max(p.ProcsPeak, 1), 1<<30)), 1))
	f.message = "The job was bound to a few of its CPUs, and queued for them while the others stood idle. " + remedy
	return f
}

// rebind gives the option of the launcher that the job ran. each is the CPUs that there are for each process.
func (j *job) rebind(ranks bool, each int) (remedy string, script []string) {
	ran := func(names ...string) bool {
		return slices.ContainsFunc(j.Programs, func(p schema.Program) bool { return slices.Contains(names, p.Name) })
	}
	const others = "taskset, numactl, OMP_PLACES or GOMP_CPU_AFFINITY"
	switch {
	case ran("mpiexec.hydra", "hydra_pmi_proxy", "mpirun.mpich", "mpiexec.mpich"):
		return fmt.Sprintf("Give mpiexec -bind-to core:%d, or with Intel MPI set I_MPI_PIN_DOMAIN=auto, in place of any list of CPUs.", each), nil
	case ran("mpirun", "mpiexec", "orterun", "prterun", "mpirun.openmpi", "orted", "prted"):
		if ranks {
			return "Give mpirun --map-by core --bind-to core in place of any --cpu-set or --cpu-list, or --bind-to none if several run at once. Drop any taskset.", nil
		}
		// Open MPI binds each rank to one core unless it is told otherwise. The variable is the option's default.
		return fmt.Sprintf("Give mpirun --bind-to none, as this line does, or --map-by slot:PE=%d, so that each rank's threads can spread.", each),
			[]string{"export OMPI_MCA_hwloc_base_binding_policy=none"}
	case j.dialect.launchesApart && (ran(j.dialect.launcher) || len(j.Steps) > 0):
		return fmt.Sprintf("Give %s %s in place of any mask or map of CPUs.", j.dialect.launcher, fmt.Sprintf(j.dialect.binding, each)), nil
	}
	return "Remove what binds it, such as " + others + ".", nil
}
