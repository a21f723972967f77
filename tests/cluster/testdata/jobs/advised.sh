#!/bin/bash
#SBATCH -N2 -n2 -c2 --mem=1500M -t 2:00:00
# A serial program with two nodes. It then submits itself again, with the lines that jobsum advised.
run=${RUN:-wasteful}
STARTED=$(date +%s -d "$(squeue -h -j "$SLURM_JOB_ID" -o %S)")
export STARTED
work() {
	# However slowly the job started, most of it must be measured.
	local lag=$((EPOCHSECONDS - STARTED))
	workload hold 300 2 && workload spin $((lag > 3 ? 3 * lag : 10))
}
export -f work
jobmon run --dir "$run" -- bash -c work || exit
[[ $run == wasteful ]] || exit 0

{
	head -n 2 "$0"
	jobsum show --json "$run" | tee advice.json | grep -o '#SBATCH [^"]*'
	tail -n +3 "$0"
} >advised.sh
env -i PATH="$PATH" RUN=advised sbatch --open-mode=append -o output.txt advised.sh
