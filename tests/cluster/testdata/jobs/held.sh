#!/bin/bash
#SBATCH -N2 --ntasks-per-node=1 --mem=200M
jobmon run -- sh -c 'srun workload spin 1; touch ready; until [ -e go ]; do sleep 0.2; done; date +%s.%N >ended.txt; exit 7'
status=$?
date +%s.%N >returned.txt
echo $status >status.txt
