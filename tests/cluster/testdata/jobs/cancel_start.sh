#!/bin/bash
#SBATCH -N2 -n2 --mem=200M
jobmon start
# The job uses its grace period, and that work counts.
trap 'workload spin 2; exit 1' TERM
touch ready
sleep 600 &
wait
