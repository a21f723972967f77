# shellcheck shell=bash disable=SC2154 # guest.sh sets top.
# The scenarios of "make test-advice". Each runs a workload, follows every line that jobsum advises, and runs it again.

# job_script OPTIONS [ADVICE.json] prints a job script, edited as a user who follows the advice would.
job_script() {
	local options=$1 lines='' option
	if (($# > 1)); then
		lines=$(grep -oP '"\K(#SBATCH|export) (\\.|[^"\\])*' "$2" | sed 's/\\"/"/g')
		for option in $(grep -oP 'Drop any \K[^.]*' "$2" | tr -d ,); do
			options=$(sed -E "s/$option(=[^ ]*)?( |$)//" <<<"$options")
		done
	fi
	printf '#!/bin/bash\n#SBATCH %s\n%s\nset -u\n' "$options" "$(grep '^#' <<<"$lines")"
	grep '^export' <<<"$lines"
	# shellcheck disable=SC2016 # The job expands it.
	echo 'jobmon run --dir "$1"' "${flags-} -- bash $top/advice/work.sh $scenario"
}

# run_once NAME runs NAME.sh, and leaves what jobsum says of it in NAME.json.
run_once() {
	[[ -z ${before-} ]] || eval "$before"
	as-user sbatch --parsable -o "$1.txt" "$1.sh" "$1" >"$1.id" 2>>output.txt
	await queue_is_empty
	as-user jobsum show --json "$1" >"$1.json" 2>>output.txt
	cat "$1.txt" >>output.txt
}

follow() { # SBATCH OPTIONS
	job_script "-t 2:00:00 $1" >first.sh
	run_once first
	job_script "-t 2:00:00 $1" first.json >second.sh
	run_once second
}

# database MIB makes /scratch/db, and uncache takes it out of the page cache.
database() { [[ -e /scratch/db ]] || as-user workload write /scratch/db "$1"; }
uncache() { dd if=/scratch/db iflag=nocache count=0 status=none; }

scenario_follow_serial() { follow '-c2 --mem-per-cpu=800M'; }
scenario_follow_too_small() { follow '-c1 --mem=200M'; }
scenario_follow_mapped() { database 500 && before='sync; uncache' follow '-c1 --mem=1700M'; }
scenario_follow_reread() { database 500 && before='sync; uncache' follow '-c1 --mem=1700M'; }
scenario_follow_stream() { database 500 && before='sync; uncache' follow '-c1 --mem=1700M'; }
scenario_follow_forked() { flags='--disable cgroup' follow '-c2 --mem=1G'; }
scenario_follow_blas() { follow '-c2 --mem=1G'; }
scenario_follow_hybrid() { follow '-n1 -c2 --mem=400M'; }
scenario_follow_lammps() { follow '-n2 --mem=1500M'; }
scenario_follow_small_files() { follow '-c1 --mem=1G'; }
scenario_follow_node() { follow '-c1 --mem=1700M'; }

# The database is in the cache before the first run, and so is charged to someone else. It is not before the second.
scenario_follow_mapped_warm() {
	database 500
	before='if [[ -e first.json ]]; then uncache; else uncache; cat /scratch/db >/dev/null; fi' follow '-c1 --mem=1700M'
}

# A third run has the advised memory without the advised heap.
scenario_follow_java() {
	follow '-c1 --mem=1700M'
	grep -v JAVA_TOOL_OPTIONS second.sh >third.sh
	run_once third
}

# A daemon outside the job does its work, as that of a container engine would.
scenario_follow_daemon() {
	mkfifo -m 666 /run/request /run/done
	before='(read -r _ </run/request && workload spin 12 2; echo >/run/done) &' follow '-c2 --mem=1500M'
}

# Other processes compete for the job's CPUs.
scenario_follow_starved() {
	workload spin 600 2 &
	local intruder=$!
	follow '-c2 --mem=400M'
	kill "$intruder"
}
