#!/bin/sh
# Measures three phases of real work, and shows what they used. "make demo" runs it.
set -eu
dir=demo-output
rm -rf "$dir"

echo "Measuring ten seconds of work into $dir/ ..."
# With no scheduler, the flags stand for a booking. Advice needs ten seconds to go by.
# shellcheck disable=SC2016 # The inner shell expands it.
jobmon run --quiet --dir "$dir" --interval 0.2 \
	--job-id demo --queue demo --total-cpus 2 --total-mem 2G --walltime 10m -- sh -ec '
	jobmon mark prepare
	workload hold 100 1
	workload write "$0/input.dat" 100
	workload spin 1 &
	workload hold 400 2
	wait
	jobmon mark compute
	workload hold 900 4 &
	workload spin 3.5 2
	wait
	jobmon mark report
	workload hold 500 3 &
	for burst in 1 2 3; do sleep 0.7; workload spin 0.2 2; done
	wait
	rm "$0/input.dat"
' "$dir"

rates=$(dirname "$0")/demo-rates.toml
printf '\n$ jobsum %s --rates %s\n' "$dir" "$rates"
jobsum "$dir" --rates "$rates"
