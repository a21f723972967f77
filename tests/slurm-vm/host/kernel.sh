# shellcheck shell=bash disable=SC2154 # slurm-vm sets the options.
# Fetches Debian's kernel and the modules that the guest loads.

modules=(virtio_pci 9pnet_virtio 9p overlay virtio_console virtio_blk crc32c_generic ext4 veth bridge)
nfs_modules=(nfsd nfsv4)

# The cloud kernel has no 9p, hence the generic one. It is unpacked, not installed.
download_kernel() {
	local package
	package=$(apt-cache depends linux-image-amd64 2>/dev/null | awk '/Depends: linux-image-/ { print $2 }')
	[[ -n $package ]] && (cd "$1" && apt-get -qq -o APT::Sandbox::User=root download "$package")
}

# Prints the files of a module and of those it needs, in loading order.
module_files() {
	local tree=$1 file dep
	file=$(find "$tree" -name "${2//[-_]/[-_]}.ko" -print -quit)
	[[ -n $file ]] || return 0
	for dep in $(tr '\0' '\n' <"$file" | sed -n 's/^depends=//p' | tr , ' '); do
		module_files "$tree" "$dep"
	done
	echo "$file"
}

# copy_modules TREE DIR MODULE...: the file DIR/order lists them in loading order.
copy_modules() {
	local tree=$1 dir=$2 m
	shift 2
	mkdir -p "$dir"
	for m; do module_files "$tree" "$m"; done | awk '!seen[$0]++' |
		while read -r m; do
			cp "$m" "$dir/"
			basename "$m"
		done >"$dir/order"
}

build_kernel() {
	local tmp=$run/build offset
	say "preparing the guest kernel in $kernel"
	mkdir -p "$tmp/deb"
	download_kernel "$tmp" 2>/dev/null || { apt-get -qq update && download_kernel "$tmp"; } ||
		die "cannot download linux-image-amd64"
	dpkg-deb -x "$tmp"/*.deb "$tmp/deb"
	copy_modules "$tmp/deb" "$tmp/out/modules" "${modules[@]}"
	copy_modules "$tmp/deb" "$tmp/out/modules-nfs" "${modules[@]}" "${nfs_modules[@]}"
	# Booting the bare ELF image spares the guest decompressing it under emulation.
	offset=$(LC_ALL=C grep -abo -m1 $'\xfd7zXZ' "$tmp"/deb/boot/vmlinuz-* | awk -F: 'NR == 1 { print $1 }')
	xz -dc --single-stream <(tail -c "+$((offset + 1))" "$tmp"/deb/boot/vmlinuz-*) >"$tmp/out/vmlinux"
	rm -rf "$kernel.new"
	mv "$tmp/out" "$kernel.new"
	mv "$kernel.new" "$kernel"
	rm -rf "$tmp"
}
