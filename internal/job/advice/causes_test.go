package advice_test

import (
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

func noPressure(s *scene) { merged(func(m *schema.Merged) { m.CPUPressureSomeSec = nil })(s) }

func runnable(procs float64) option {
	return eachNode(func(n *schema.MergedNode) { n.NRunnableAvg = &procs })
}

func TestBinding(t *testing.T) {
	bound := func(procs, threads uint64, cpus int) option {
		return func(s *scene) {
			cores(cpus)(s)
			program(procs, threads)(s)
			merged(func(m *schema.Merged) { m.Programs[0].AffinityCPUs = float64(cpus) })(s)
		}
	}
	by := func(launcher string) option { return alsoRan(launcher, 1, 4, 1<<20) }
	check(t, "Open MPI's ranks", "binding | 16 processes of solve could run on only 1 of 16 | --bind-to core", bound(16, 48, 1), waiting(0.9), by("mpirun"))
	check(t, "its threads", "binding export OMPI_MCA_hwloc_base_binding_policy=none | slot:PE=8", bound(2, 20, 2), waiting(0.9), by("mpirun"))
	check(t, "MPICH", "binding | -bind-to core:4", bound(4, 16, 4), waiting(0.9), by("hydra_pmi_proxy"))
	check(t, "srun", "binding | srun --cpus-per-task=16 --cpu-bind=cores", bound(1, 16, 1), waiting(0.9), by("srun"))
	check(t, "no launcher", "binding | taskset", bound(1, 16, 8), waiting(0.9))
	check(t, "ranks, with no pressure", "binding", bound(16, 16, 1), noPressure, runnable(16))
	check(t, "threads, with no pressure", "binding", bound(1, 4, 1), noPressure, runnable(1),
		merged(func(m *schema.Merged) { m.Programs[0].WaitingPct = 50 }))
	check(t, "no affinity", "binding | 16 threads kept only 1", cores(1), program(1, 16), waiting(0.95))

	const fewer = "idle_cores --ntasks=1 --cpus-per-task=1 --mem=64G"
	check(t, "a serial rank on a core of its own", fewer, bound(1, 9, 1), noPressure, runnable(1))
	check(t, "OpenMP binds the first thread alone", "", bound(1, 16, 1), cores(16), noPressure)
}

func TestStarvation(t *testing.T) {
	half := func(s *scene) { cpu(0.4)(s); program(16, 16)(s); othersFrom(0, 9.6)(s) }
	check(t, "by pressure", "starved | not because of its code | 60% of the time", half, waiting(0.6))
	check(t, "by runnable processes", "starved", half, noPressure, runnable(16))
	check(t, "it hardly ran", "starved", cpu(0.005), othersFrom(0, 15.9), noPressure, runnable(1))
	check(t, "memory is still judged", "starved; memory_overbooked --mem=8G", half, waiting(0.6), memory(0.1))
	check(t, "waiting was not measured", "low_cpu | may have waited for them", cpu(0.2), unconfined, othersFrom(0, 60), noPressure)
	check(t, "it waited, for whatever reason", "low_cpu | waited for a CPU 60%", cores(7), program(1, 8), waiting(0.6))
	check(t, "it slept by itself", "low_cpu | Nothing that was measured shows", cpu(0.2), unconfined, othersFrom(0, 60))
}

func TestSmallIO(t *testing.T) {
	writes := func(perSec, bytes, storedBytes uint64, blocked float64) option {
		return merged(func(m *schema.Merged) {
			n := &m.PerNode[0]
			n.IOWriteOpsTotal, n.NBlockedAvg = perSec*3600, &blocked
			m.IOWriteSyscallBytes, m.IOWriteBytesTotal = new(n.IOWriteOpsTotal*bytes), n.IOWriteOpsTotal*storedBytes
		})
	}
	system := func(share float64) option { return loadJob(func(l *synth.Load) { l.System = share }) }
	check(t, "blocked", "small_io --ntasks=1 --cpus-per-task=1 --mem=64G | 200 write calls a second | TMPDIR", cpu(0.01), program(1, 1), writes(200, 100, 0, 0.8))
	check(t, "in the kernel, on Gadi", "small_io | PBS_JOBFS", gadi, system(0.8), writes(9000, 100, 4096, 0))
	check(t, "asleep on a server", "small_io", cpu(0.01), system(0.8), writes(300, 100, 4096, 0))

	check(t, "MPI over TCP", "", system(0.8), writes(9000, 100, 100, 0), merged(func(m *schema.Merged) {
		m.Profile = &schema.Profile{}
		m.Profile.Kinds.MPI = 75
	}))
	check(t, "a pipe", "", system(0.8), writes(9000, 100, 0, 0))
	check(t, "a chatty program that computes", "", system(0.05), writes(200, 100, 100, 0.2))
	check(t, "large writes", "", system(0.8), writes(200, 1<<20, 1<<20, 0.8))
}

func TestTheSchedulersThreadsAreNotTheJobs(t *testing.T) {
	check(t, "two programs of two threads", "low_cpu --ntasks=1 --cpus-per-task=4 --mem=64G | only 4 threads", cpu(0.08),
		merged(func(m *schema.Merged) { m.Programs, m.NThreadsPeakMaxNode = nil, 4+12+5 }),
		alsoRan("a", 1, 2, 0), alsoRan("b", 1, 2, 0), alsoRan("slurmstepd", 3, 12, 0), alsoRan("srun", 2, 5, 0))
}

func TestOrder(t *testing.T) {
	check(t, "memory costs most", "memory_overbooked --mem=4G saves 15 SU; idle_cores --ntasks=1 --cpus-per-task=12 --mem=4G saves 4 SU",
		cores(12), memory(0.05), rates(slurmRates))
	check(t, "a failure comes first", "oom --mem=128G; low_cpu", cpu(0.1), oomKill)
}
