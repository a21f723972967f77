#!/bin/bash
#PBS -l select=2:ncpus=4:mpiprocs=4:mem=4gb
#PBS -l walltime=00:10:00
# Measures every node while the model runs, and exits as the model does.
cd "$PBS_O_WORKDIR" || exit
jobmon run -- mpirun ./model
