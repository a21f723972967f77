#!/bin/bash
#SBATCH -N2 -n2 --mem=500M
# Debian builds Slurm 26.05 without PMIx, and its Open MPI finds no route between the nodes by netlink.
launcher=(srun --mpi=pmix)
if ! srun --mpi=list 2>&1 | grep -q pmix; then
	launcher=(mpirun)
	export OMPI_MCA_reachable=weighted
fi
jobmon run -- "${launcher[@]}" hello
jobmon run -- mpirun hello
