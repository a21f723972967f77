#!/bin/sh
# dist.sh NATIVE-BIN OUT: makes a tarball, a deb and an rpm for each architecture in OUT.
set -eu
native=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

GOBIN=$work go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
VERSION=$("$native/jobmon" --version | cut -d' ' -f2)
export VERSION ARCH
config=$PWD/packaging/nfpm.yaml

for ARCH in amd64 arm64; do
	name=jobmon-$VERSION-linux-$ARCH
	GOOS=linux GOARCH=$ARCH make --no-print-directory commands BIN="$work/bin-$ARCH"
	packaging/release-probe.sh $ARCH "$work/bin-$ARCH"
	packaging/install.sh "$work/bin-$ARCH" "$work/$ARCH/usr" '' "$native"
	(
		cd "$work/$ARCH"
		for packager in deb rpm; do
			"$work/nfpm" package --config "$config" --packager $packager --target "$out/"
		done
		mv usr "$name"
		tar --owner=0 --group=0 --sort=name -czf "$out/$name.tar.gz" "$name"
	)
done
cd "$out"
sha256sum jobmon[-_]"$VERSION"* >SHA256SUMS
