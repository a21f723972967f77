#!/bin/bash
#SBATCH --nodes=2
#SBATCH --time=10
# Measures a script with several phases. The traps record how it ends.
set -euo pipefail
eval "$(jobmon shell)"
telemetry_start

jobmon mark prepare
./prepare
jobmon mark solve
srun ./model
