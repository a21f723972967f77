#!/bin/sh
# PBS's mom_priv/epilogue. PBS does not run it where the cgroups hook is enabled.
/usr/bin/jobmon epilog "$@"
exit 0
