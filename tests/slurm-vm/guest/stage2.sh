# shellcheck shell=bash disable=SC1091,SC2086,SC2154 # The host writes the settings, and no path here has a space.
# Second stage, process 1 of the guest: starts the cluster and runs the script.
set -eE
. /.slurm-vm/settings
export PATH=/.slurm-vm/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root
bb=/.slurm-vm/busybox log=/var/log/slurm-vm ctl=/.slurm-vm/ctl
mark() { read -r t _ </proc/uptime; echo "slurm-vm: ${t}s $*"; }
finish() { $bb poweroff -nf; }
trap 'echo "slurm-vm: failed: $BASH_COMMAND"; finish' ERR
share() { $bb mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=mmap "$@"; }
mark root mounted

$bb ln -s /proc/self/fd /dev/fd
fd=0
for name in stdin stdout stderr; do $bb ln -s /proc/self/fd/$((fd++)) /dev/$name; done
$bb mkdir -p $log $ctl /.slurm-vm/work /scratch /home/alice /run/munge /var/spool/slurm/ctld
share ctl $ctl
$bb mount --bind $ctl/logs $log
share work /.slurm-vm/work
$bb mount -t ext4 /dev/vda /scratch
$bb chmod 1777 /scratch
$bb mkdir -p "$workdir"
$bb mount --bind /.slurm-vm/work "$workdir"
# Let alice reach WORKDIR; these changes stay in the overlay.
dir=${workdir%/*}
while [[ $dir ]]; do $bb chmod a+rx "$dir"; dir=${dir%/*}; done
echo 'alice:x:4242:4242::/home/alice:/bin/bash' >>/etc/passwd
echo 'alice:x:4242:' >>/etc/group
$bb chown 4242:4242 /home/alice

echo head >/proc/sys/kernel/hostname
$bb head -c 128 /dev/urandom >/etc/munge/munge.key
$bb chmod 600 /etc/munge/munge.key
munged --force --log-file=$log/munged.log --seed-file=/run/munge/seed --origin=10.77.0.254 &
munged=$!

. /.slurm-vm/cgroups.sh

{
	echo 'link set lo up'
	echo 'link add br0 type bridge'
	echo 'addr add 10.77.0.254/24 dev br0'
	echo 'link set br0 up'
	for ((i = 1; i <= nodes; i++)); do
		echo "netns add n$i"
		echo "link add veth$i type veth peer name eth0 netns n$i"
		echo "link set veth$i master br0 up"
	done
} | ip -batch -
if [[ $nfs ]]; then
	$bb mkdir -p /nfs /scratch/.nfs /var/lib/nfs
	$bb chmod 1777 /scratch/.nfs
	$bb touch /var/lib/nfs/etab
	$bb mount -t nfsd nfsd /proc/fs/nfsd
	exportfs -i -o rw,root_squash,no_subtree_check,fsid=0 10.77.0.0/24:/scratch/.nfs
	rpc.mountd -N 3
	rpc.nfsd -N 3 4
	echo Y >/proc/fs/nfsd/v4_end_grace
fi
wait $munged
mark munged started
slurmctld -c

for ((i = 1; i <= nodes; i++)); do
	(
		# Where systemd would put slurmd.service, with the node's name in front.
		for dir in "${units[@]}"; do
			$bb mkdir -p $dir/system.slice/n${i}_slurmd.service
			echo $BASHPID >$dir/system.slice/n${i}_slurmd.service/cgroup.procs
		done
		exec $bb nsenter --net=/run/netns/n$i $bb unshare -m -u -i /bin/bash /.slurm-vm/node.sh $i
	) &
	starting+=($!)
done
for pid in "${starting[@]}"; do wait $pid; done
[[ -z $nfs ]] || mount.nfs -o vers=4.2 head:/ /nfs
mark daemons started
until [[ $(sinfo -h -t idle -o '%D %T') == "$nodes idle" ]]; do
	((SECONDS < 180))
	$bb usleep 50000
done
mark nodes idle
: >$ctl/ready

# A port can be opened only once, so the script writes to pipes.
$bb mkfifo /run/stdout /run/stderr
for port in /sys/class/virtio-ports/*; do
	read -r name <$port/name
	$bb cat /run/$name >/dev/${port##*/} &
	relays+=($!)
done
cd "$workdir"
set +e
trap - ERR
PATH=$PATH:$host_path LANG=C.UTF-8 SLURM_VM_CGROUP=$cgroup SLURM_VM_NODES=$nodes \
	$bb setsid /.slurm-vm/script "${args[@]}" </dev/null >/run/stdout 2>/run/stderr &
wait $!
status=$?
mark script ended with $status
# Processes left in the background may hold the pipes open for ever.
for ((i = 0; i < 40; i++)); do
	kill -0 "${relays[@]}" 2>/dev/null || break
	$bb usleep 50000
done
$bb sync -f "$workdir"
echo $status >$ctl/status
finish
