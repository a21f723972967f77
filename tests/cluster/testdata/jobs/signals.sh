#!/bin/bash
#SBATCH -N2 -n2 --mem=200M
trap 'echo batch-got-USR1; touch warned' USR1
jobmon start
srun -N1 -n1 bash -c 'trap "echo step-got-USR1; exit" USR1; touch step-ready; while :; do sleep 0.2; done'
until [ -e warned ]; do sleep 0.2; done
sleep 2
jobmon stop --status 0
