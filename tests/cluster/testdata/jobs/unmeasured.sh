#!/bin/bash
#SBATCH --mem=300M -t 10
# This job knows nothing of jobmon, and works before and after it is attached to.
srun sh -c "workload spin 1.5; workload hold 80 0.5; touch $SLURM_JOB_NAME.ready; until [ -e go ]; do ls >/dev/null; sleep 1; done; workload spin 1"
srun echo "$SLURM_JOB_NAME has run another step"
exit 4
