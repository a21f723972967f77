#!/bin/sh
# Remakes docs/img/report.png from a run of the demo. It needs chromium, and a machine
# with two idle cores. The picture's font is Inter (Debian's fonts-inter).
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go -C "$top" build -o "$work/" ./cmd/... ./examples/workload
cd "$work"
PATH=$work:$PATH
"$top/examples/demo.sh" >/dev/null
jobsum report demo-output --rates "$top/examples/demo-rates.toml" -o report.html >/dev/null

# Chromium will not start as root with its sandbox.
set --
[ "$(id -u)" != 0 ] || set -- --no-sandbox
chromium "$@" --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
	--disable-component-update --disable-sync --user-data-dir="$work/profile" --log-level=3 \
	--hide-scrollbars --window-size=1200,966 --screenshot="$top/docs/img/report.png" "file://$work/report.html"
