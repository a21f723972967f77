# shellcheck shell=bash disable=SC2154 # slurm-vm sets the options.
# Makes the guest's root file system from another suite of Debian, for its newer Slurm.

suite_packages=('?essential' "${slurm_packages[@]}" systemd-standalone-sysusers iproute2 mawk mount procps
	nfs-kernel-server openmpi-bin libpmix-dev)

# Prints the address from which apt takes Debian's main archive.
# shellcheck disable=SC2016 # apt expands the format.
debian_mirror() {
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p
}

# The packages are unpacked, not installed, by an apt that has this machine's
# settings and keys but lists of its own.
build_root() {
	local tmp=$run/apt new=$guest_root.new mirror f
	local apt=(apt-get -qq -o APT::Sandbox::User=root -o Acquire::Retries=3 -o Acquire::Languages=none
		-o Dir::State::status=/dev/null -o "Dir::State=$tmp" -o "Dir::Cache=$tmp"
		-o "Dir::Etc::SourceList=$tmp/sources.list" -o Dir::Etc::SourceParts=/dev/null -o APT::Default-Release=)
	say "preparing $suite in $guest_root"
	[[ -n $(debian_mirror) ]] || apt-get -qq update || true
	mirror=$(debian_mirror)
	[[ -n $mirror ]] || die "apt has no Debian source"
	mkdir -p "$tmp"/{lists,archives}/partial
	echo "deb $mirror $suite main" >"$tmp/sources.list"
	{
		"${apt[@]}" update && "${apt[@]}" --download-only --no-install-recommends install "${suite_packages[@]}"
	} >"$run/apt.log" 2>&1 || { cat "$run/apt.log" >&2; die "cannot download $suite"; }
	rm -rf "$new"
	mkdir -p "$new"/etc/{slurm,munge}
	for f in "$tmp"/archives/*.deb; do dpkg-deb -x "$f" "$new"; done
	# What the packages' scripts would have done.
	for f in passwd group; do cp "$new/usr/share/base-passwd/$f.master" "$new/etc/$f"; done
	for f in "$new"/usr/sbin/*-wlm; do [[ ! -e $f ]] || ln -s "${f##*/}" "${f%-wlm}"; done
	ln -s mawk "$new/usr/bin/awk"
	ln -s mpirun.openmpi "$new/usr/bin/mpirun"
	mv "$new" "$guest_root"
	rm -rf "$tmp"
}
