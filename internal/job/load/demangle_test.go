package load

import "testing"

func TestFunctionName(t *testing.T) {
	for symbol, want := range map[string]string{
		"MPI_Init":                                "MPI_Init",
		"_ZN9LAMMPS_NS9PairLJCut7computeEii":      "LAMMPS_NS::PairLJCut::compute",
		"_ZN9LAMMPS_NS9PairLJCut7computeEii.cold": "LAMMPS_NS::PairLJCut::compute",
		// These were cut.
		"_ZNK6Kokkos4Impl11ParallelForIN9LAMMPS_NS18PairCompu": "Kokkos::Impl::ParallelFor<...>",
		"_Z6kernelIN5Eigen6Matr":                               "kernel<...>",
		"_ZN6Kokk":                                             "_ZN6Kokk",
	} {
		if got := FunctionName(symbol); got != want {
			t.Errorf("%s is named %s, want %s", symbol, got, want)
		}
	}
}
