# shellcheck shell=bash
# The faults that need a kernel of our own: a full disk, a frozen one, a stepped clock, a node that dies.

# held FLAG...: a command that runs until the file go exists.
held() {
	as-user jobmon run --interval 0.2 --summary-every 1 "$@" -- \
		sh -c 'workload spin 1; touch ready; until [ -e go ]; do sleep 0.2; done; exit 7' >output.txt 2>&1
	echo $? >status.txt
}

scenario_disk_full() {
	mkdir /run/small
	mount -t tmpfs -o size=1m,mode=1777 small /run/small
	held --dir /run/small &
	await test -e ready
	cat /dev/zero >/run/small/filler 2>/dev/null
	sleep 4
	rm /run/small/filler
	sleep 1
	touch go
	wait $!
	cp -r /run/small out
	umount /run/small
}

scenario_frozen() {
	JOBMON_DIR=/scratch/frozen submit held >id.txt
	await test -e ready
	await has job_log /scratch/frozen/*_n2.log
	fsfreeze --freeze /scratch
	sleep 2
	touch go
	await test -e status.txt
	fsfreeze --unfreeze /scratch
	await queue_is_empty
	await no_jobmon
	cp -r /scratch/frozen out
}

scenario_node_dies() {
	local pid
	submit held >id.txt
	await test -e ready
	await has job_log ./*_n2.log
	for pid in $(pgrep -x jobmon); do
		if grep -q n2_slurmstepd "/proc/$pid/cgroup"; then kill -KILL "$pid"; fi
	done
	touch go
}

scenario_suspended() {
	local id
	id=$(submit held)
	await test -e ready
	scontrol suspend "$id"
	sleep 6
	scontrol resume "$id"
	touch go
}

scenario_clock_steps() {
	local step
	held &
	await test -e ready
	for step in -100 200 -100; do
		date -s "$step seconds" >/dev/null
		sleep 1.5
	done
	touch go
	wait $!
}
