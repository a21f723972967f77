# shellcheck shell=bash disable=SC2034,SC2086,SC2154,SC2206 # The host writes the settings, and no path here has a space.
# Mounts the cgroups as systemd would. Sets units, the hierarchies that a slurmd is put in.

cg=/sys/fs/cgroup
if [[ $cgroup == v2 ]]; then
	$bb mount -t cgroup2 -o nsdelegate,memory_recursiveprot cgroup2 $cg
	# What systemd does for a unit with Delegate=yes.
	$bb mkdir $cg/init.scope $cg/system.slice
	for dir in $cg $cg/system.slice; do
		echo '+cpuset +cpu +io +memory +pids' >$dir/cgroup.subtree_control
	done
	echo $$ >$cg/init.scope/cgroup.procs
	units=($cg) trees=($cg/system.slice/NODE_slurmstepd.scope)
else
	$bb mount -t tmpfs -o mode=755 tmpfs $cg
	for c in cpu,cpuacct cpuset memory devices freezer blkio pids; do
		$bb mkdir $cg/$c
		$bb mount -t cgroup -o $c cgroup $cg/$c
	done
	$bb ln -s cpu,cpuacct $cg/cpu
	$bb ln -s cpu,cpuacct $cg/cpuacct
	$bb mkdir $cg/systemd
	$bb mount -t cgroup -o none,name=systemd cgroup $cg/systemd
	units=($cg/{systemd,pids,blkio,memory,cpu,devices})
	trees=($cg/{memory,cpuacct,cpuset,devices,freezer}/slurm_NODE)
	if [[ $cgroup == hybrid ]]; then
		$bb mkdir $cg/unified
		$bb mount -t cgroup2 cgroup2 $cg/unified
		units+=($cg/unified)
	fi
fi
# The nodes share one kernel, so each has the others' job cgroups covered up.
for ((i = 1; i <= nodes; i++)); do
	$bb mkdir "${trees[@]/NODE/n$i}"
	for ((j = 1; j <= nodes; j++)); do
		((i == j)) || printf 'other-node %s tmpfs ro 0 0\n' "${trees[@]/NODE/n$j}"
	done >/run/fstab-n$i
done
