# shellcheck shell=bash disable=SC1091,SC2086,SC2154 # The host writes the settings, and no path here has a space.
# Runs inside the namespaces of one node, and becomes its slurmd.
set -e
. /.slurm-vm/settings
bb=/.slurm-vm/busybox
echo n$1 >/proc/sys/kernel/hostname
$bb ip link set lo up
$bb ip addr add 10.77.0.$1/24 dev eth0
$bb ip link set eth0 up
# A fresh sysfs lists this node's network interfaces instead of the head's.
$bb mkdir /run/cgroup-n$1
$bb mount --move /sys/fs/cgroup /run/cgroup-n$1
$bb umount /sys
$bb mount -t sysfs sysfs /sys
$bb mount --move /run/cgroup-n$1 /sys/fs/cgroup
$bb mount -a -T /run/fstab-n$1
[[ $workdir != /tmp/* ]] || $bb umount "$workdir"
$bb mount -t tmpfs tmpfs /tmp
$bb mount -t tmpfs tmpfs /dev/shm
if [[ $workdir == /tmp || $workdir == /tmp/* || $workdir == /dev/shm/* ]]; then
	$bb mkdir -p "$workdir"
	$bb mount --bind /.slurm-vm/work "$workdir"
fi
# A mount from another network namespace has its own superblock and caches.
[[ -z $nfs ]] || mount.nfs -o vers=4.2 head:/ /nfs
$bb mkdir /var/spool/slurm/n$1
# INVOCATION_ID makes slurmd behave as it does when systemd starts it.
INVOCATION_ID=slurm-vm exec slurmd -N n$1
