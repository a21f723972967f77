#!/bin/sh
# Remakes docs/img/terminal.svg from a run of the demo in a real terminal. It needs tmux.
set -eu
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
terminal() { tmux -u -f /dev/null -S "$work/socket" "$@"; }
trap 'terminal kill-server; rm -rf "$work"' EXIT

go build -o "$work/" ./cmd/... ./examples/workload ./tools/screenshot
PATH=$work:$PATH LC_ALL=C.UTF-8 NO_COLOR='' terminal new-session -d -x 100 -y 80 'examples/demo.sh; tmux wait-for -S shown; sleep 60'
terminal wait-for shown
mkdir -p docs/img
terminal capture-pane -e -p | sed -n '/^\$ jobsum/,$p' | "$work/screenshot" >docs/img/terminal.svg
