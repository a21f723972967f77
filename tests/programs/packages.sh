#!/usr/bin/env bash
# Installs the Debian packages that these tests run, and any that are given, as root. Otherwise it names them.
set -euo pipefail
missing=()
for package in gcc libc6-dev pkgconf openmpi-bin libopenmpi-dev mpich libmpich-dev lammps python3-numpy libopenblas0-pthread "$@"; do
	[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
if ((${#missing[@]} == 0)); then
	exit
elif ((EUID == 0)) && command -v apt-get >/dev/null; then
	apt-get -qq update
	DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
else
	echo "some tests will not run without these Debian packages: ${missing[*]}" >&2
fi
