#!/bin/bash
#SBATCH -N2 -n2 --mem=200M
srun ls -d new/deeper 2>/dev/null
jobmon run --dir new/deeper -- srun workload spin 0.2
srun ls -d ranks 2>/dev/null
srun jobmon run --dir ranks -- workload spin 0.2
