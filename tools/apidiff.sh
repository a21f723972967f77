#!/usr/bin/env bash
# Fails if a program that compiled against the last release's public packages might no longer compile.
set -euo pipefail
cd "$(dirname "$0")/.."

last_release=76dd8a604b56a007363c3f72853ec5f601ef1716
packages=(schema ndjson cgroup manifest summary series)
# Installed by version, so that its requirements stay out of go.mod.
apidiff=golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f

if ! git cat-file -e "$last_release^{commit}" 2>/dev/null; then
	echo "the last release, $last_release, is not in this clone; run git fetch --unshallow" >&2
	exit 2
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOBIN=$work go install "$apidiff"
mkdir "$work/release"
git archive "$last_release" | tar -x -C "$work/release"

status=0
for package in "${packages[@]}"; do
	(cd "$work/release" && "$work/apidiff" -w "$work/$package.api" "./$package")
	# apidiff exits 0 whatever it finds.
	changes=$("$work/apidiff" -incompatible "$work/$package.api" "./$package")
	if [[ -n $changes ]]; then
		printf '%s has changes that break programs written for the last release:\n%s\n' "$package" "$changes" >&2
		status=1
	fi
done
exit $status
