#!/bin/bash
#SBATCH -N2 -n2 --mem=200M
${WRAPPER:-jobmon run --} srun -N1 -n1 -w n2 sh -c 'sleep 2; exec workload hold 600 5'
