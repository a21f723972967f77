#!/bin/bash
#SBATCH -N2 -n2 --mem=300M
# This job knows nothing of jobmon. Without Contain, n2's cgroup goes after each step.
for ((step = 0; step < ${STEPS:-2}; step++)); do
	srun sh -c "workload spin 1.5; touch ready; sleep ${NAP:-1.2}"
done
sleep 1
exit 4
