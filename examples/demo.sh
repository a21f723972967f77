#!/bin/sh
# Measures three phases of real work, and shows what they used. "make demo" runs it.
set -eu
dir=demo-output
rm -rf "$dir"

echo "Measuring a short workload into $dir/ ..."
# shellcheck disable=SC2016 # The inner shell expands it.
jobmon run --dir "$dir" --job-id demo --interval 0.5 -- sh -ec '
	jobmon mark compute
	workload spin 2 2
	jobmon mark memory
	workload hold 300 2
	jobmon mark output
	workload write "$0/result.dat" 100
	rm "$0/result.dat"
' "$dir"

printf '\n$ jobsum %s\n' "$dir"
jobsum "$dir"
