#!/bin/bash
#SBATCH -n1 --mem=200M --requeue
workload spin 1
if [ "${SLURM_RESTART_COUNT:-0}" = 0 ]; then
	touch ready
	sleep 600
fi
