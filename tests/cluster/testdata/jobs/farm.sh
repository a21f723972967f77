#!/bin/bash
#SBATCH -N1 -n2 --mem-per-cpu=100M
# The first step starts the logger, and Slurm kills that with the step.
srun -n1 --exact jobmon run -- sh -c 'touch first; until [ -e second ]; do sleep 0.2; done' &
first=$!
until [ -e first ]; do sleep 0.2; done
srun -n1 --exact jobmon run -- sh -c 'touch second; until [ -e gone ]; do sleep 0.2; done; sleep 2; workload spin 2' &
wait $first
touch gone
wait
