#!/bin/sh
# release-probe.sh ARCH OUT: builds OUT/jobmon-probe for amd64 or arm64, to run on glibc 2.28 and later.
#
# A program needs a glibc as new as the one that it was linked with, so this links
# with an old one: conda-forge's, or the sysroot in $SYSROOT_AMD64 or $SYSROOT_ARM64.
set -eu
arch=$1 out=$2
case $arch in
amd64) machine=x86_64 platform=linux-64 sysroot=${SYSROOT_AMD64:-} ;;
arm64) machine=aarch64 platform=linux-aarch64 sysroot=${SYSROOT_ARM64:-} ;;
*) echo "release-probe.sh: $arch is neither amd64 nor arm64" >&2 && exit 2 ;;
esac

compiler=$machine-linux-gnu-gcc
[ "$(go env GOHOSTARCH)" != "$arch" ] || compiler=$(go env CC)
if ! command -v "$compiler" >/dev/null; then
	echo "release-probe.sh: WARNING: $compiler is missing, so the $arch jobmon-probe will have no GPU support" >&2
	GOOS=linux GOARCH=$arch CGO_ENABLED=0 exec go build -trimpath -ldflags '-s -w' -o "$out/" ./cmd/jobmon-probe
fi

if [ -z "$sysroot" ]; then
	prefix=${XDG_CACHE_HOME:-$HOME/.cache}/jobmon/glibc-2.28-$arch
	sysroot=$prefix/$machine-conda-linux-gnu/sysroot
	if [ ! -d "$sysroot" ] && ! command -v micromamba >/dev/null; then
		echo "release-probe.sh: install micromamba, or name a glibc 2.28 sysroot in SYSROOT_AMD64 and SYSROOT_ARM64" >&2
		exit 1
	fi
	[ -d "$sysroot" ] || micromamba create -y -q -p "$prefix" -c conda-forge "sysroot_$platform=2.28" >&2
fi

# A cross compiler searches its own headers and libraries before a sysroot's.
GOOS=linux GOARCH=$arch CGO_ENABLED=1 CC=$compiler \
	CGO_CFLAGS="-O2 -Wno-deprecated-declarations --sysroot=$sysroot -isystem $sysroot/usr/include" \
	CGO_LDFLAGS="--sysroot=$sysroot -B$sysroot/usr/lib64 -L$sysroot/usr/lib64 -L$sysroot/lib64" \
	go build -trimpath -ldflags '-s -w -extldflags -Wl,-z,lazy' -o "$out/" ./cmd/jobmon-probe
