#!/bin/bash
#SBATCH --mem=200M
set -euo pipefail
eval "$(jobmon shell)"
telemetry_start
touch ready
srun sleep 600
