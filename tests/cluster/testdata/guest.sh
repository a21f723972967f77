#!/bin/bash
# Runs as root on the head node: guest.sh SCENARIO...
# Each scenario gets a directory of its name. Unless it has a function here, it
# is jobs/NAME.sh, submitted by the unprivileged user. The Go tests read what is left.
set -u
top=$PWD
# The programs are copied off the shared directory, as a site would install them.
install -Dm 755 -t /usr/local/bin bin/*
sinfo --version >version.txt

# Variables reach a job through the environment. With --export, Slurm 26.05 needs su, and the guest has no PAM.
submit() { # SCRIPT [SBATCH OPTION]...; prints the job's id
	local script=$1
	shift
	as-user sbatch --parsable --open-mode=append -o output.txt "$@" "$top/jobs/$script.sh"
}

# Starting a program is dear under emulation, so waiting uses builtins where it can.
exec {never}<> <(:)

await() { # COMMAND...
	local tries
	for ((tries = 0; tries < 400; tries++)); do
		: ./* # Listing the directory makes NFS look again.
		if "$@"; then return; fi
		read -rt 0.5 -u "$never" || true
	done
	echo "gave up waiting for: $*" | tee -a problems.txt >&2
	return 1
}

# While a job has a cgroup, squeue is asked only now and then.
polls=0
queue_is_empty() {
	if ((++polls % 12)) && { compgen -G '/sys/fs/cgroup/system.slice/*/*/step_*' || compgen -G '/sys/fs/cgroup/freezer/slurm*/uid_*/job_*'; } >/dev/null; then
		return 1
	fi
	[[ -z $(squeue -h -o %i) ]]
}
is_pending() { [[ $(squeue -h -j "$1" -o %t) == PD ]]; }
no_jobmon() { ! pgrep -x jobmon >/dev/null; }
has() { grep -qs "$1" "${@:2}"; }

# Once it is given a directory, the Prolog measures every job.
site() { echo "$PWD/${1:-.}" >/run/site-dir; }

# shellcheck source=tests/cluster/testdata/scenarios.sh
. "$top/scenarios.sh"
# shellcheck source=tests/cluster/testdata/faults.sh
. "$top/faults.sh"
# shellcheck source=tests/cluster/testdata/advice.sh
. "$top/advice.sh"
# shellcheck source=tests/cluster/testdata/snakemake.sh
. "$top/snakemake.sh"

base=$top
[[ ! -d /nfs ]] || base=/nfs

for scenario; do
	# After a lock-up of the guest this script runs again, and goes on where it was.
	[[ ! -e $top/$scenario.done ]] || continue
	rm -rf "${top:?}/$scenario"
	began=$SECONDS
	mkdir -m 1777 "$base/$scenario"
	cd "$base/$scenario" || exit
	if declare -F "scenario_$scenario" >/dev/null; then
		"scenario_$scenario"
	else
		submit "$scenario" >id.txt
	fi
	await queue_is_empty || scancel --user alice
	pgrep -ax jobmon >left-running.txt
	sinfo -h -N -o '%N %T' >node-states.txt
	cp /var/log/slurm-vm/jobcomp.log .
	rm -f /run/site-dir /run/no-epilog /run/confined
	[[ $base == "$top" ]] || cp -rp "/scratch/.nfs/$scenario" "$top/"
	sync -f "$top"
	touch "$top/$scenario.done"
	echo "$scenario: $((SECONDS - began)) s"
done
