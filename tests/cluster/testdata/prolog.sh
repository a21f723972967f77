#!/bin/sh
read -r dir 2>/dev/null </run/site-dir || exit 0
if [ -e /run/confined ]; then
	# shellcheck disable=SC2016 # The inner shell expands it.
	exec /usr/bin/unshare -m sh -c 'mount -o remount,bind,ro /sys/fs/cgroup && exec /usr/local/bin/jobmon prolog --dir "$0"' "$dir"
fi
exec /usr/local/bin/jobmon prolog --dir "$dir"
