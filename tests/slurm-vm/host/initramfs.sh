# shellcheck shell=bash disable=SC2154 # slurm-vm sets the options.
# Packs the guest's own files.

build_initramfs() {
	local root=$run/initramfs i
	local own=$root/overlay/.slurm-vm
	mkdir -p "$root"/{bin,overlay/etc} "$own"/{bin,slurm}
	cp -r "$kernel/modules${nfs:+-nfs}" "$root/modules"
	cp /bin/busybox "$root/bin/"
	ln "$root/bin/busybox" "$own/busybox"
	cp "$here/guest/stage1.sh" "$root/init"
	cp "$here/guest/stage2.sh" "$own/init"
	cp "$here"/guest/{cgroups.sh,node.sh} "$own/"
	cp "$here"/guest/{as-user,on-node} "$own/bin/"
	write_slurm_conf "$own/slurm"
	cp "$own"/slurm/*.conf "$run/ctl/logs/"
	cp "$script" "$own/script"
	[[ $(head -c2 "$script") == '#!' || $(head -c4 "$script") == $'\x7fELF' ]] || sed -i '1i #!/bin/bash' "$own/script"
	[[ -z $prolog ]] || cp "$prolog" "$own/slurm/prolog"
	[[ -z $epilog ]] || cp "$epilog" "$own/slurm/epilog"
	# shellcheck disable=SC2034 # declare -p reads them.
	local args=("$@") host_path=$PATH
	declare -p cgroup nfs nodes workdir args host_path >"$own/settings"
	{
		echo '127.0.0.1 localhost'
		echo '10.77.0.254 head'
		for ((i = 1; i <= nodes; i++)); do echo "10.77.0.$i n$i"; done
	} >"$root/overlay/etc/hosts"
	printf '%s: files\n' passwd group shadow hosts >"$root/overlay/etc/nsswitch.conf"
	chmod -R u=rwx,go=rx "$root"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$run/initrd"
}
