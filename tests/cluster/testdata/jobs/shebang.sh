#!/usr/bin/env -S jobmon run -- bash
#SBATCH -N2 -n2 --mem=300M -J shebang
# shellcheck shell=bash disable=SC1008
jobmon mark solve
srun workload spin 1
exit 4
