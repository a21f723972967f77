#!/bin/sh
read -r dir 2>/dev/null </run/site-dir || exit 0
exec /usr/local/bin/jobmon prolog --dir "$dir"
