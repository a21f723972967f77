#!/bin/bash
#SBATCH -N2 --ntasks-per-node=1 --mem=200M
jobmon run -- sh -c "jobmon mark solve; srun workload spin 0.5; touch ready; sleep ${NAP:-1}"
srun jobmon mark write
