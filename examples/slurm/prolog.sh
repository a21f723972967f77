#!/bin/sh
# Slurm's Prolog. It has no PATH, and a failure would drain the node.
umask 027
/usr/bin/jobmon prolog --dir '/scratch/jobmon/{user}'
exit 0
