#!/bin/bash
#SBATCH -N2 -n2 --mem=600M -t 5 -J night
echo 'while ((SECONDS < 4)); do :; done' >loop.sh
jobmon start
srun -J align workload hold 200 3
srun -N1 -n1 -w n2 bash loop.sh SECRET
jobmon stop --status 0
