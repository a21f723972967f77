#!/bin/bash
#SBATCH -N2 -n2 -c2 --mem=1200M -t 10 -A ab12 -J accuracy
workload spin 1 # before the start, so in no total
workload hold 900 0
jobmon check --json >check.json
jobmon start
jobmon mark compute
srun -c2 workload spin 8
jobmon mark memory
srun workload hold 300 3
jobmon mark read
# shellcheck disable=SC2016 # Each node expands it.
srun sh -c 'workload read /scratch/big$((SLURM_NODEID + 1)); sleep 2'
jobmon stop --status 0
