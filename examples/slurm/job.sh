#!/bin/bash
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=10
# Measures every node while the model runs, and exits as the model does.
# Submit it with the model's command: sbatch job.sh ./model input.nc
exec jobmon run -- srun "$@"
