#!/bin/bash
#SBATCH -N2 -n2 --mem=200M
jobmon start
srun workload spin 0.5
