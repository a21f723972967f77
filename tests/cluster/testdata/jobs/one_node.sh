#!/bin/bash
#SBATCH -N1 -n1 --mem=200M
echo in | jobmon run -- sh -c 'cat; workload spin 0.05; exit 3'
echo "status $?"
srun printenv SLURM_STEP_ID
