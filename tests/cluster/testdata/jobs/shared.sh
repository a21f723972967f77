#!/bin/bash
#SBATCH -w n1 -n1 --mem=400M
touch "$SLURM_JOB_NAME"
until [ -e busy ] && [ -e idle ]; do sleep 0.5; done
if [ "$SLURM_JOB_NAME" = busy ]; then
	workload spin 6
	workload hold 250 2
	touch finished
fi
until [ -e finished ]; do sleep 2; done
