#!/bin/bash
#SBATCH -N2 -n2 --mem=500M
jobmon run -- srun --mpi=pmix hello
jobmon run -- mpirun hello
