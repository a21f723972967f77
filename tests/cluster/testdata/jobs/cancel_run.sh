#!/bin/bash
#SBATCH -N2 --ntasks-per-node=1 --mem=200M
jobmon run -- srun sh -c "workload spin 0.5; touch ready; sleep ${NAP:-600}"
