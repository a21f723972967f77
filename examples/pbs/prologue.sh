#!/bin/sh
# PBS's mom_priv/prologue. It runs on the job's first node only, and a failure
# would abort the job.
umask 027
/usr/bin/jobmon prolog --dir '/scratch/jobmon/{user}' "$@"
exit 0
