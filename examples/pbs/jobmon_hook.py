"""A PBS hook that measures every job on every node. docs/pbs.md says how to import it."""
import os
import signal
import subprocess
import time
from typing import List

import pbs

JOBMON = "/usr/bin/jobmon"
DIR = "/scratch/jobmon/{user}"
UMASK = 0o027

LONGEST_ARGUMENT = 100_000  # the kernel takes 128 KiB
KILLED = 256 + signal.SIGKILL  # as an Exit_status


def prolog_arguments(job: "pbs.job") -> List[str]:
    """The hook knows the whole booking, so no node asks the server."""
    resources = job.Resource_List
    # A resource that the site has not defined, as ngpus is not by default, raises AttributeError.
    wanted = {name: resources[name] if name in resources else None for name in ("ncpus", "ngpus", "mem", "walltime", "place")}
    project = str(job.project or "").replace("_pbs_project_default", "")
    exec_host = str(job.exec_host2 or "")
    facts = {
        "dir": DIR,
        "disable": "scheduler",
        "node-name": pbs.get_local_nodename(),
        # Without the list, each node adds itself to the manifest.
        "exec-host": exec_host if len(exec_host) < LONGEST_ARGUMENT else None,
        "attempt": job.run_count,
        "job-name": job.Job_Name,
        "queue": job.queue,
        "project": project or job.Account_Name,
        "place": wanted["place"],
        "total-cpus": wanted["ncpus"],
        "total-gpus": str(wanted["ngpus"] or 0),
        "total-mem": wanted["mem"] and f"{pbs.size_to_kbytes(wanted['mem'])}kb",
        "walltime": wanted["walltime"] and f"{int(wanted['walltime'])}s",
    }
    flags = [f"--{name}={value}" for name, value in facts.items() if value]
    return ["prolog", *flags, "--", job.id, job.euser, job.egroup]


def epilog_arguments(job: "pbs.job") -> List[str]:
    """Only the first node knows the exit status and the time used. The others have 0 for both."""
    status, used = job.Exit_status, int(job.resources_used["walltime"] or 0)
    if job.in_ms_mom() and job.job_state == pbs.JOB_STATE_RUNNING and pbs.event().type != pbs.EXECJOB_EPILOGUE:
        # After qdel -W force, PBS may not have reaped the script yet. The time is then that of its last poll.
        status, used = status or KILLED, int(time.time()) - int(job.stime) if job.stime else 0
    flags = [] if status is None else [f"--status={status}"]
    if used > 0:
        flags.append(f"--walltime-used={used}s")
    return ["epilog", *flags, "--", job.id]


def prepare_child() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, [])  # pbs_mom blocks TERM and others
    os.umask(UMASK)


def run_jobmon(arguments: List[str]) -> None:
    done = subprocess.run(
        [JOBMON, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd="/",
        preexec_fn=prepare_child,
        timeout=25,  # under the hook's alarm, past which PBS would retry the job
        check=False,
    )
    for line in done.stdout.decode(errors="replace").splitlines():
        pbs.logmsg(pbs.LOG_WARNING, line)


event = pbs.event()
try:
    starting = event.type == pbs.EXECJOB_BEGIN
    run_jobmon(prolog_arguments(event.job) if starting else epilog_arguments(event.job))
except Exception as error:  # one that escaped would reject the job
    pbs.logmsg(pbs.LOG_WARNING, f"jobmon hook: {error!r}")
event.accept()
