#!/bin/bash
#SBATCH -N2 -n2 --mem=200M -t 60
warned=$SLURM_JOB_NAME.warned
trap 'touch "$warned"' USR1
jobmon start
# shellcheck disable=SC2016 # The task expands it.
srun -N1 -n1 bash -c 'trap "touch $0" USR1; touch "$1"; until [ -e "$0" ]; do sleep 0.5; done' "$warned" "$SLURM_JOB_NAME.ready" &
until wait; do :; done
sleep 2
jobmon stop --status 0
