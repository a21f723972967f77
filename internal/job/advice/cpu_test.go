package advice_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

func smt(s *scene) { eachNode(func(n *schema.MergedNode) { n.PhysicalCores = new(n.CPUs / 2) })(s) }

func program(procs, threads uint64) option {
	return merged(func(m *schema.Merged) {
		m.Programs = []schema.Program{{Name: "solve", CPUSec: m.CPUCoreSeconds, ProcsPeak: procs, ThreadsPeak: threads}}
		m.NThreadsPeakMaxNode = threads + 20
		for i := range m.PerNode {
			m.PerNode[i].NThreadsAvg = new(float64(threads + 20))
		}
	})
}

// fullFor has all the CPUs busy at the start.
func fullFor(d time.Duration) option {
	return func(s *scene) {
		s.Interval = 90 * time.Second
		shape(func(_ int, at time.Duration, l *synth.Load) {
			if at <= d {
				l.CPU, l.Cores = 1, 0
			}
		})(s)
	}
}

func TestIdleNode(t *testing.T) {
	check(t, "three of four", "idle_node --nodes=1 --ntasks=8 --cpus-per-task=2 --ntasks-per-node=8 --mem=64G saves 96 SU | n002, n003, n004 | srun",
		nodes(4), tasks(8), idleFrom(1), rates(slurmRates))
	check(t, "Gadi's totals follow the nodes", "idle_node -l ncpus=96 -l mem=380GB saves 192 SU | mpirun", gadi, nodes(4), idleFrom(2))
	check(t, "OpenPBS", "idle_node -l select=2:ncpus=16:mpiprocs=16:mem=64GB", openPBS, nodes(3), tasks(16), idleFrom(2))
	check(t, "with GPUs", "idle_node --nodes=1 --ntasks=1 --cpus-per-task=16 --gres=gpu:2 --mem=64G", nodes(2), gpus(2), idleFrom(1))
	check(t, "it holds data", "idle_node | no room", nodes(2), from(1, func(l *synth.Load) { l.CPU = 0 }))

	check(t, "one busy core is work", "imbalance", nodes(2), from(1, func(l *synth.Load) { l.CPU, l.Cores = 1.0/16, 1 }))
	check(t, "its GPU works", "", nodes(2), gpus(1), from(1, func(l *synth.Load) { l.CPU = 0.001 }))
	check(t, "missing is not idle", "", nodes(3), func(s *scene) { s.Missing = []int{2} })
	check(t, "all are nearly idle", "low_cpu", nodes(2), cpu(0.01))
	check(t, "all are idle", "stalled", nodes(2), cpu(0.001))
}

func TestIdleCores(t *testing.T) {
	check(t, "threads", "idle_cores --ntasks=1 --cpus-per-task=4 --mem=64G saves 12 SU", cores(4), rates(slurmRates))
	check(t, "at the threshold", "idle_cores --ntasks=1 --cpus-per-task=12 --mem=64G", cores(12))
	check(t, "one process with 16 tasks", "idle_cores --ntasks=1 --cpus-per-task=1 --mem=64G", cores(1), tasks(16), program(1, 1))
	check(t, "ranks that use one thread of four", "idle_cores --nodes=2 --ntasks=8 --cpus-per-task=1 --ntasks-per-node=4 --mem=64G",
		cores(4), nodes(2), tasks(4), program(4, 12))
	check(t, "too many ranks", "idle_cores --ntasks=4 --cpus-per-task=1 --mem=64G | fewer than its 16 tasks", cores(4), tasks(16), program(16, 16))
	check(t, "whole cores under SMT", "idle_cores --ntasks=1 --cpus-per-task=4 --mem=64G", cores(2), smt)
	check(t, "threads that wander", "idle_cores -l ncpus=4 | select", openPBS, cpu(0.25), program(1, 4))
	check(t, "serial, with no values for each CPU", "idle_cores --ntasks=1 --cpus-per-task=1 --mem=64G", cpu(0.85/16), program(1, 40), loggerRS)
	check(t, "memory sets the charge", "idle_cores -l ncpus=4 | saves nothing, because memory sets the charge", gadi, func(s *scene) { s.CPUs = 24 }, cores(4))
	check(t, "Gadi gives several nodes only whole", "idle_cores | books each one whole", gadi, nodes(2), cores(4))
	blip := shape(func(_ int, at time.Duration, l *synth.Load) {
		if at == 3*time.Minute {
			l.CPU, l.Cores = 0.5, 8
		}
	})
	check(t, "a brief peak", "idle_cores --ntasks=1 --cpus-per-task=3 --mem=64G saves 7.66 SU | up to 28% longer", cores(1), blip, rates(slurmRates))
	check(t, "no time to spare for that", "idle_cores | time limit up to 28% longer", cores(1), blip, func(s *scene) { s.Walltime = 70 * time.Minute })
	check(t, "a brief peak on all of them", "idle_cores --ntasks=1 --cpus-per-task=5 --mem=64G | up to 11% longer", cores(4), fullFor(90*time.Second))
	check(t, "Gadi's several nodes fit on one", "idle_cores -l ncpus=8 -l mem=48GB saves 97 SU; memory_overbooked -l ncpus=8 -l mem=48GB | what the others held",
		gadi, nodes(2), cores(4), memory(0.1))
	check(t, "more booked than it may use", "idle_cores --ntasks=1 --cpus-per-task=4 --mem=64G | 4 of 64 cores", cores(4), merged(func(m *schema.Merged) {
		m.Attempts[0].SUInputs.NCPUs, m.PerNode[0].BookedCPUs = new(64), new(64)
	}))

	check(t, "13 of 16", "", cores(13))
	check(t, "SMT siblings", "", cores(8), smt)
	check(t, "what may be SMT siblings", "", cores(8), loggerRS)
	check(t, "all of them for half the time", "", cores(1), shape(func(_ int, at time.Duration, l *synth.Load) {
		if at > 30*time.Minute {
			l.CPU, l.Cores = 1, 0
		}
	}))
	check(t, "CPUs that come with GPUs", "", volta, cores(4))
	check(t, "the same without rates", "", volta, rates(""), cores(4))
	check(t, "a GPU job's, where they are charged", "idle_cores --ntasks=1 --cpus-per-task=2 --mem=64G saves 14 SU", gpus(1), cores(2), rates(slurmRates))
}

func TestLowCPU(t *testing.T) {
	check(t, "I/O pressure", "low_cpu | waited for storage | stalled on I/O 40%", cpu(0.3), loadJob(func(l *synth.Load) { l.IOWait = 0.4 }))
	check(t, "iowait", "low_cpu | storage | iowait on the whole node was 25%", cpu(0.3), eachNode(func(n *schema.MergedNode) { n.NodeCPUIOWaitPctAvg = new(25.0) }))
	check(t, "traffic", "low_cpu | storage | MiB/s", cpu(0.3), loadJob(func(l *synth.Load) { l.Read = 400e6 }))
	check(t, "memory", "low_cpu | waited for memory", cpu(0.3), merged(func(m *schema.Merged) { m.MemPressureSomeSec, m.IOPressureSomeSec = new(1000.0), new(1200.0) }))
	check(t, "a quota", "low_cpu | quota", cpu(0.3), merged(func(m *schema.Merged) { m.CPUThrottledSec = new(1800.0) }))
	check(t, "the network", "low_cpu | network", cpu(0.3), nodes(2), loadJob(func(l *synth.Load) { l.Net = 500e6 }))
	check(t, "one CPU's worth, spread over all", "low_cpu", cpu(1.0/16))
	check(t, "no sign", "low_cpu | no stall | 48%", cpu(0.48))
	check(t, "serial stages", "low_cpu | busy at times | smaller job", cores(1), fullFor(15*time.Minute))
	check(t, "a few threads that wait", "low_cpu --ntasks=1 --cpus-per-task=4 --mem=64G saves 12 SU | only 4 threads", cpu(0.08), program(1, 4), rates(slurmRates))
	check(t, "the same, killed", "low_cpu", cpu(0.08), program(1, 4), exit(143))
	check(t, "a count of threads that cannot be true", "low_cpu", cpu(0.3), program(1, 1))
	check(t, "no values for each CPU", "low_cpu | never kept more than 4 CPUs | not measured", cpu(0.25), program(1, 40), loggerRS)
	check(t, "a cause, where SMT is unknown", "low_cpu | storage", cpu(0.45), loggerRS, loadJob(func(l *synth.Load) { l.Read = 400e6 }))

	check(t, "52%", "", cpu(0.52))
	check(t, "30% of SMT threads", "", cpu(0.3), smt)
	check(t, "the GPU does the work", "", cpu(0.1), gpus(1))
	check(t, "GPUs that were not measured", "", cpu(0.1), gpus(1), merged(func(m *schema.Merged) { m.GPUs = nil }))
}

func TestImbalance(t *testing.T) {
	diesInASlowStart := func(s *scene) {
		s.Killed = map[int]time.Duration{1: 12 * time.Minute}
		shape(func(_ int, at time.Duration, l *synth.Load) {
			if at <= 12*time.Minute {
				l.CPU, l.GPUBusy = 0.3, 0.3
			}
		})(s)
	}
	check(t, "a node that saw only a slow start", "", nodes(3), diesInASlowStart)
	check(t, "and its GPU", "", nodes(3), gpus(1), diesInASlowStart)
	check(t, "nodes", "imbalance | n001 used 90% of its cores, and n003 58%", nodes(3), from(2, func(l *synth.Load) { l.CPU = 0.58 }))
	check(t, "GPUs", "imbalance | GPU 1 on n001 40%", gpus(2), gpusFrom(1, 40, 100, gib))
	check(t, "none is half busy", "imbalance", nodes(2), cpu(0.45), from(1, func(l *synth.Load) { l.CPU = 0.1 }), loggerRS)

	check(t, "28 points", "", nodes(3), from(2, func(l *synth.Load) { l.CPU = 0.62 }))
	check(t, "GPUs 20 points apart", "", gpus(2), gpusFrom(1, 70, 100, gib))
}

func waiting(share float64) option {
	return merged(func(m *schema.Merged) { m.CPUPressureSomeSec = new(share * m.DurationSec) })
}

func threadsEach(n int) string {
	return fmt.Sprintf("oversubscribed export OMP_NUM_THREADS=%d export OPENBLAS_NUM_THREADS=%[1]d export MKL_NUM_THREADS=%[1]d", n)
}

func TestOversubscribed(t *testing.T) {
	check(t, "a pool and its parent", threadsEach(1), program(17, 17*16), waiting(0.9))
	check(t, "too many processes and threads", threadsEach(1)+" | at most 16 processes", program(48, 48*16), waiting(0.9))
	check(t, "threads in each rank", threadsEach(4)+" | 64 threads | 90% of the time", program(4, 64), waiting(0.9))
	check(t, "processes", "oversubscribed | at most 16 processes", program(48, 48), waiting(0.9))
	check(t, "without pressure values", threadsEach(1), program(16, 256), loggerRS)
	check(t, "the same in one process", threadsEach(16), program(1, 64), loggerRS)
	check(t, "the processes at work are unknown", "oversubscribed | processes times their threads", loggerRS, merged(func(m *schema.Merged) {
		m.Programs, m.NProcsPeakMaxNode, m.NThreadsPeakMaxNode = nil, 19, 260
	}))
	check(t, "beyond the booking", threadsEach(4)+" | more CPUs than it booked", merged(func(m *schema.Merged) {
		m.Attempts[0].SUInputs.NCPUs, m.PerNode[0].BookedCPUs = new(4), new(4)
	}))

	check(t, "threads that sleep", "", program(1, 300), waiting(0.2))
	check(t, "a thread for each CPU", "", program(1, 17), waiting(0.9))
	check(t, "MPI's own threads", "", program(16, 64), loggerRS)
}

func TestAnExclusivePBSJob(t *testing.T) {
	exclusive := merged(func(m *schema.Merged) { m.Attempts[0].Booking.Exclusive = true })
	oneBooked := merged(func(m *schema.Merged) { m.Attempts[0].SUInputs.NCPUs, m.PerNode[0].BookedCPUs = new(1), new(1) })
	check(t, "a shared node", threadsEach(1), openPBS, oneBooked)
	check(t, "it uses its node", "", openPBS, oneBooked, exclusive)
	check(t, "it does not", "idle_cores -l ncpus=4 | Drop excl", openPBS, cores(4), exclusive)
}
