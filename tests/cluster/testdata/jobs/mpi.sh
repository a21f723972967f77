#!/bin/bash
#SBATCH -N2 -n2 --mem=500M
# Debian builds Slurm 26.05 without PMIx, and its Open MPI must be told the route between the nodes.
launcher=(srun --mpi=pmix)
if ! srun --mpi=list 2>&1 | grep -q pmix; then
	launcher=(mpirun)
	export OMPI_MCA_btl_tcp_if_include=eth0 OMPI_MCA_btl_tcp_disable_family=6
fi
jobmon run -- "${launcher[@]}" hello
jobmon run -- mpirun hello
