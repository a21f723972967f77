#!/bin/bash
#SBATCH -N1 -n1 --mem=200M
jobmon check >check.txt
jobmon run -- true
jobmon run --dir unasked --disable scheduler -- true
