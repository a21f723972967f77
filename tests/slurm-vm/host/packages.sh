# shellcheck shell=bash disable=SC2154 # slurm-vm sets the options.
# Installs what the cluster needs, from Debian.

slurm_packages=(slurmctld slurmd slurm-client munge)

install_packages() {
	local p missing=()
	command -v dpkg-query >/dev/null || die "the cluster is made of Debian's packages, and this is not Debian"
	for p in "${slurm_packages[@]}" qemu-system-x86 busybox-static \
		cpio iproute2 e2fsprogs xz-utils gcc libc6-dev openmpi-bin libopenmpi-dev; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$p" 2>/dev/null) == installed ]] || missing+=("$p")
	done
	((${#missing[@]})) || return 0
	((EUID == 0)) || die "install these packages first: ${missing[*]}"
	say "installing ${missing[*]}"
	{
		apt-get -qq update &&
			DEBIAN_FRONTEND=noninteractive \
				apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}"
	} >"$run/apt.log" 2>&1 || { cat "$run/apt.log" >&2; die "cannot install packages"; }
}
