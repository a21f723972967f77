# shellcheck shell=bash disable=SC2154 # slurm-vm sets the options.
# Writes the cluster's configuration.

write_slurm_conf() {
	local line key
	cat >"$1/slurm.conf" <<EOF
ClusterName=testbed
SlurmctldHost=head
SlurmUser=root
StateSaveLocation=/var/spool/slurm/ctld
SlurmdSpoolDir=/var/spool/slurm/%n
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd-%n.pid
SlurmctldLogFile=/var/log/slurm-vm/slurmctld.log
SlurmdLogFile=/var/log/slurm-vm/slurmd-%n.log
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
JobAcctGatherType=jobacct_gather/cgroup
JobCompType=jobcomp/filetxt
JobCompLoc=/var/log/slurm-vm/jobcomp.log
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
DefMemPerCPU=$((node_memory / cpus / 2))
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
MessageTimeout=60
SlurmdParameters=config_overrides
${prolog:+Prolog=/etc/slurm/prolog}
${epilog:+Epilog=/etc/slurm/epilog}
NodeName=n[1-$nodes] Sockets=1 CoresPerSocket=$cpus ThreadsPerCore=1 RealMemory=$node_memory
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
EOF
	for line in "${extra_conf[@]}"; do
		key=${line%%=*}
		[[ $key =~ ^[A-Za-z]+$ ]] || die "--conf needs Key=Value: $line"
		[[ $key == PartitionName ]] || sed -i "/^$key=/Id" "$1/slurm.conf"
		printf '%s\n' "$line" >>"$1/slurm.conf"
	done
	cat >"$1/cgroup.conf" <<EOF
CgroupPlugin=cgroup/${cgroup/hybrid/v1}
IgnoreSystemd=yes
ConstrainCores=yes
ConstrainRAMSpace=yes
ConstrainSwapSpace=yes
ConstrainDevices=yes
EOF
}
