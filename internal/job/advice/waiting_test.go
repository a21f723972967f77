package advice_test

import (
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

// spins gives each node a profile with a share of its time in a library. The last share serves the remaining nodes.
func spins(library string, ranks []float64, shares ...float64) option {
	return func(s *scene) {
		s.Extra = func(rank int, at time.Duration) []any {
			share, cpuSec := shares[min(rank, len(shares)-1)], s.Interval.Seconds()*float64(s.CPUs)*s.Load.CPU
			return []any{&schema.ProfileWindow{
				Event: schema.EventProfile, T: float64(synth.DefaultStart().Add(at).Unix()), DtSec: s.Interval.Seconds(), Samples: 500, RankMPIPct: ranks,
				Files: []schema.ProfileFile{{Name: "solver", CPUSec: cpuSec * (1 - share)}, {Name: library, CPUSec: cpuSec * share}},
			}}
		}
	}
}

func TestWaiting(t *testing.T) {
	const mpi, openMP, cuda = "libmpi.so.40", "libgomp.so.1", "libcuda.so.1"
	four, oneGPU := func(s *scene) { s.Nodes = 4 }, func(s *scene) { s.GPUs = 1 }
	check(t, "some MPI", "", four, spins(mpi, []float64{20, 40}, 0.3))
	check(t, "all ranks wait", "mpi_wait | too many ranks | 60% of the CPU time was in MPI (10000 samples), so 36% of the CPUs did work", spins(mpi, []float64{55, 65}, 0.6))
	check(t, "ranks that seldom ran", "low_cpu; mpi_wait | shared their CPUs", cpu(0.3), spins(mpi, nil, 0.6), func(s *scene) {
		s.changes = append(s.changes, func(m *schema.Merged) { m.Programs = []schema.Program{{Name: "solver", ProcsPeak: 16}} })
	})
	check(t, "all nodes wait", "mpi_wait | or the network", four, spins(mpi, nil, 0.5, 0.6, 0.7))
	check(t, "one slow node", "mpi_wait | waited in MPI for those on n002. | 5% on n002, and 60% on n004", four, spins(mpi, nil, 0.55, 0.05, 0.6))
	check(t, "one slow rank", "mpi_wait | a few slow ones on n001 | from 2% on the slowest rank to 50%", spins(mpi, []float64{2, 50}, 0.25))
	check(t, "one slow rank on four nodes", "mpi_wait | a few slow ones on n001. | from 3% on the slowest rank to 65%", four, spins(mpi, []float64{55, 65}, 0.6),
		merged(func(m *schema.Merged) {
			m.PerNode[0].Profile.RankMPIPctMin, m.Profile.RankMPIPctMin = new(3.0), new(42.0)
		}))
	check(t, "a rank that hands out work", "mpi_wait | A few ranks waited in MPI while the rest worked.", spins(mpi, []float64{0, 0, 1, 100}, 0.25))
	check(t, "uneven, but little", "", four, spins(mpi, nil, 0.4, 0.05))
	check(t, "too few samples", "", spins(mpi, nil, 0.6), func(s *scene) {
		s.changes = append(s.changes, func(m *schema.Merged) { m.Profile.Samples = 99 })
	})
	check(t, "a deadlock", "stalled", spins(mpi, nil, 1))
	check(t, "ranks wait for GPUs", "", oneGPU, spins(mpi, nil, 0.6))
	check(t, "mostly idle", "low_cpu | that it did use, 90% was in solver.", cpu(0.2), spins(mpi, nil, 0.1))
	check(t, "some barriers", "", spins(openMP, nil, 0.3))
	check(t, "spinning threads", "thread_wait | OpenMP | most of it in libgomp.so.1", spins(openMP, nil, 0.5))
	check(t, "one CPU spins on its GPU", "", oneGPU, func(s *scene) { s.CPUs = 1 }, spins(cuda, nil, 0.95))
	check(t, "many CPUs spin on one GPU", "gpu_wait | for 1 GPU", oneGPU, spins(cuda, nil, 0.9))
}
