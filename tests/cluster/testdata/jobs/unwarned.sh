#!/bin/bash
#SBATCH -N1 -n1 --mem=200M
# Slurm signals only the script, and kills its children as soon as it dies. The job's name says how it measures.
work="workload spin 0.5; touch $SLURM_JOB_NAME.ready; sleep 600"
export JOBMON_DIR=$SLURM_JOB_NAME
case $SLURM_JOB_NAME in
run) jobmon run -- sh -c "$work" ;;
exec) exec jobmon run -- sh -c "$work" ;;
start) jobmon start && sh -c "$work" ;;
esac
exit 1
