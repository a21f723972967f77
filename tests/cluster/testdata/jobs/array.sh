#!/bin/bash
#SBATCH -N1 -n1 --mem=100M
workload spin 0.5
exit "$SLURM_ARRAY_TASK_ID"
