#!/bin/bash
#SBATCH -N2 -n2 --mem=200M
# n2 has no logger until its first step. Listing the directory makes NFS look again.
until ls >/dev/null && [ -e go ]; do sleep 0.5; done
jobmon run --dir new -- srun true
