#!/bin/sh
# Slurm's Epilog. Call jobmon before anything slow: the nodes wait for each other.
/usr/bin/jobmon epilog
exit 0
