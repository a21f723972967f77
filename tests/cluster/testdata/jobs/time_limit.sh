#!/bin/bash
#SBATCH -N2 -n2 --mem=200M -t 1
jobmon start
srun sleep 600
