#!/bin/bash
#SBATCH -N2 -n4 --mem=400M -t 5
srun jobmon run -- sh -c 'jobmon mark one; workload spin 0.5; jobmon mark two; sleep 4'
