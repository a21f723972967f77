#!/bin/bash
# The workloads of ../advice.sh: work.sh SCENARIO. Each works for some 12 s, however fast the machine is.
set -eu
here=${0%/*}
case ${1#follow_} in
serial) while ((SECONDS < 12)); do seq 200000 | sort -R --parallel=1 >/dev/null; done ;;
too_small) workload hold 300 12 ;;
mapped | mapped_warm) python3 "$here/work.py" mapped ;;
reread) for ((n = 0; n < 4 || SECONDS < 12; n++)); do dd if=/scratch/db of=/dev/null bs=1M status=none; done ;;
stream) cksum /scratch/db && workload spin 11 ;;
forked | blas | small_files) python3 "$here/work.py" "${1#follow_}" ;;
hybrid) OMP_NUM_THREADS=2 mpirun -n 1 hybrid 15 ;;
lammps) mpirun -n 2 lmp -log none -screen none -in "$here/melt.in" ;;
java) java -cp "$here" Keep ;;
node) node "$here/keep.js" ;;
daemon) echo >/run/request && read -r _ </run/done ;;
starved) workload spin 7 2 ;;
esac
