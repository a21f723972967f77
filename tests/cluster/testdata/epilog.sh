#!/bin/sh
[ -e /run/site-dir ] && [ ! -e /run/no-epilog ] || exit 0
exec /usr/local/bin/jobmon epilog
