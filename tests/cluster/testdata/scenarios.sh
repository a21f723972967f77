# shellcheck shell=bash disable=SC2154 # guest.sh sets top.
# The scenarios that need more than a submission.

scenario_accuracy() {
	# An account of the kernel's own counters, kept from outside the job.
	local id watcher
	as-user workload write /scratch/big1 400
	as-user workload write /scratch/big2 400
	id=$(submit accuracy --hold)
	counters /run/counters.txt &
	watcher=$!
	scontrol release "$id"
	await queue_is_empty
	kill "$watcher"
	wait "$watcher"
	cp /run/counters.txt .
	rm /scratch/big?
}

scenario_signals() {
	local id
	id=$(submit signals)
	await test -e step-ready
	# What sbatch --signal=USR1@ and --signal=B:USR1@ send, without the wait for the time limit.
	scancel --signal=USR1 "$id"
	await has step-got-USR1 output.txt
	scancel --batch --signal=USR1 "$id"
}

# The same by the options themselves, in two jobs at once.
scenario_warnings() {
	local id ids
	ids=("$(submit warned --signal=USR1@600 -J steps)" "$(submit warned --signal=B:USR1@600 -J batch)")
	await test -e steps.ready -a -e batch.ready
	# Only now is the limit brought near enough, so that no signal comes too soon.
	for id in "${ids[@]}"; do scontrol update "JobId=$id" TimeLimit=5; done
}

cancel() { # SCRIPT [SBATCH OPTION]...
	local id
	id=$(submit "$@")
	await test -e ready
	sleep 3
	scancel "$id"
}

scenario_cancel_run() { cancel cancel_run; }
scenario_cancel_start() { cancel cancel_start; }
scenario_cancel_shell() { cancel cancel_shell -N1; }

# one_node_ends COMMAND [SBATCH OPTION]...: runs COMMAND on the ids of three jobs, and shows each as soon as all have gone.
one_node_ends() {
	local way ids=()
	for way in run exec start; do ids+=("$(submit unwarned -J $way "${@:2}")"); done
	await test -e run.ready -a -e exec.ready -a -e start.ready
	sleep 3
	"$1" "${ids[@]}"
	await queue_is_empty
	for way in run exec start; do as-user jobsum show --json $way >$way.json; done
}

scenario_cancel_one() { one_node_ends scancel; }
scenario_time_limit_one() { one_node_ends : -t 1; }

scenario_attach() {
	local both one name
	both=$(submit unmeasured -J both -N2 -n2)
	one=$(submit unmeasured -J one -N1 -n1 -x n1)
	await test -e both.ready -a -e one.ready
	{
		jobmon attach "$both"
		as-user jobmon attach "$both" --dir both
		as-user jobmon attach "$both" --dir both
		as-user jobmon attach "$one" --dir one
	} >attached.txt 2>&1
	sleep 2
	scancel "$one"
	await has scheduler_end -r one
	touch go
	await queue_is_empty
	await no_jobmon
	as-user tee -a output.txt <attached.txt >/dev/null
	for name in both one; do as-user jobsum show --json $name >$name.json; done
}

scenario_salloc() {
	as-user salloc -N2 --mem=200M jobmon run -- srun workload spin 0.5 >output.txt 2>&1
}

scenario_shown_early() {
	mkdir -m 1777 site
	site site && submit late_step >id.txt
	await has job_log -r site
	as-user jobsum show --json site >early.json 2>/dev/null
	touch go
	as-user jobsum show --json new >/dev/null 2>&1
	# Neither a listing nor a write, which would make NFS look again.
	(cd /tmp && await queue_is_empty)
	as-user jobsum show --json new >/tmp/new.json 2>&1
	as-user jobsum show --json site/psutil_"$(<id.txt)".manifest.json >late.json 2>&1
	cp /tmp/new.json .
}

scenario_renamed() {
	on-node n2 hostname blade7
	submit ranks >/dev/null
	await queue_is_empty
	NAP=0 submit cancel_run >/dev/null
	await queue_is_empty
	site && submit plain >/dev/null
	await queue_is_empty
	on-node n2 hostname n2
}

scenario_installed() {
	local from
	for from in tarball deb clone; do
		mkdir -m 1777 "$from"
		(cd "$from" && NAP=0 PATH=$(echo "$top/install/$from"/*/bin):$top/only-workload:/.slurm-vm/bin:/usr/bin:/bin submit cancel_run >/dev/null)
		await queue_is_empty
	done
}

scenario_site_plain() {
	# On the guest's own disk: the shared directory keeps owners only if the host's user is root.
	echo '/scratch/{user}/{project}' >/run/site-dir
	JOBMON_DIR="$PWD/steered" submit plain -A ab12 -J 'my job' -t 10 >id.txt
	await queue_is_empty
	find /scratch/alice -printf '%u %g\n' | uniq >owners.txt
	cp -r /scratch/alice .
}

scenario_site_time_limit() { site && NAP=600 submit plain -t 1 >id.txt; }
scenario_site_idle() { site && STEPS=0 submit plain >id.txt; }
scenario_site_confined() { site && touch /run/confined && STEPS=1 submit plain >id.txt; }
scenario_site_cancel() { site && NAP=600 cancel plain; }
scenario_site_oom() { site && WRAPPER='env' submit oom >id.txt; }
scenario_site_array() { site '{arrayid}' && submit array --array=3,5 >id.txt; }
scenario_site_and_user() { site && submit marked >id.txt; }
scenario_site_and_user_cancel() { site && NAP=600 cancel marked; }

scenario_site_shared() {
	site
	submit shared -J busy >/dev/null
	submit shared -J idle >/dev/null
}

scenario_site_requeue() {
	local id
	site
	id=$(submit requeue -N1 -x n2)
	await test -e ready
	scontrol requeuehold "$id"
	await is_pending "$id"
	scontrol update "JobId=$id" ExcNodeList=n1 MinMemoryNode=300 StartTime=now
	scontrol release "$id"
}

scenario_site_unwritable() {
	mkdir -m 755 roots
	site roots && STEPS=1 submit plain >id.txt
}

scenario_site_planted() {
	local id
	mkdir -m 755 secret
	echo untouched >secret/file
	as-user mkdir mine
	id=$(STEPS=1 submit plain --hold | tee id.txt)
	for name in "_n1.log" "_n2.log" "_n1.log.summary.json" .manifest.json .summary.json; do
		as-user ln -s "$PWD/secret/file" "mine/psutil_$id$name"
	done
	site mine && scontrol release "$id"
}

scenario_site_no_epilog() {
	site && touch /run/no-epilog && STEPS=1 submit plain >id.txt
	await queue_is_empty
	grep -E '^(Uid|Gid|CapEff)' "/proc/$(pgrep -ox jobmon)/status" >credentials.txt
	stat -c %U "/proc/$(pgrep -ox jobmon)/mem" >traceable-by.txt
	await no_jobmon
}

# PBS is not packaged, so its cgroups are made by hand, and its scripts called as it calls them.
scenario_pbs() {
	local id='7[2].head' dir dirs=()
	for dir in /sys/fs/cgroup/{cpuacct,memory}; do
		dirs+=("$dir/pbs_jobs.service/jobid/$id")
	done
	if [[ $SLURM_VM_CGROUP == v2 ]]; then
		id=7.head dirs=(/sys/fs/cgroup/pbs_jobs.service/jobs/7)
		mkdir -p "${dirs[@]}"
		echo +memory | tee /sys/fs/cgroup/pbs_jobs.service/{,jobs/}cgroup.subtree_control >/dev/null
	fi
	mkdir -p "${dirs[@]}"
	env -i /usr/local/bin/jobmon prolog --dir "$PWD/site" --disable scheduler "$id" alice alice
	await has job_start -r site
	(
		for dir in "${dirs[@]}"; do echo $BASHPID >"$dir/cgroup.procs"; done
		PBS_JOBID=$id as-user jobmon run --dir user --disable scheduler -- sh -c 'workload spin 1; workload hold 100 2'
	) >output.txt 2>&1
	workload spin 2 # outside the job
	cat "${dirs[0]}"/cpu{acct.usage,.stat} >counter.txt 2>/dev/null
	env -i /usr/local/bin/jobmon epilog "$id" alice alice name 1 limits usage workq null 271
	rmdir "${dirs[@]}"
}

# A site's logger is inside the job's cgroup, and is all that is left there. No epilogue comes.
scenario_left_alone() {
	local dir=/sys/fs/cgroup/pbs_jobs.service/jobs/8
	mkdir -p $dir
	(
		echo $BASHPID >$dir/cgroup.procs
		env -i /usr/local/bin/jobmon prolog --dir "$PWD" --disable scheduler 8.head alice alice
		as-user workload spin 2
	) >output.txt 2>&1
	await no_jobmon
	rmdir $dir || echo 'the cgroup is not empty' >problems.txt
}

# A quota and block I/O, which Slurm's own cgroups lack here.
scenario_throttled() {
	local dir=/sys/fs/cgroup/torque/9.head dirs
	if [[ $SLURM_VM_CGROUP == v2 ]]; then
		dirs=("$dir")
		mkdir -p "$dir"
		echo '+cpu +io +memory' >/sys/fs/cgroup/torque/cgroup.subtree_control
		echo '50000 100000' >"$dir/cpu.max"
	else
		dirs=(/sys/fs/cgroup/{cpu,blkio,memory}/torque/9.head)
		mkdir -p "${dirs[@]}"
		echo 50000 >"${dirs[0]}/cpu.cfs_quota_us"
		# This kernel's v1 counts only the I/O that there is a rule for.
		echo "$(</sys/block/vda/dev) 10000000000" >"${dirs[1]}/blkio.throttle.read_bps_device"
	fi
	workload write /scratch/blocks 64
	(
		for dir in "${dirs[@]}"; do echo $BASHPID >"$dir/cgroup.procs"; done
		as-user jobmon run -- sh -c 'workload spin 1; workload read /scratch/blocks'
	) >output.txt 2>&1
	rm /scratch/blocks
}
