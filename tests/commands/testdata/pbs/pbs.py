"""A stand-in for the module that PBS gives its hooks. It behaves as OpenPBS 23.06's was seen to.

The test says what has happened in the variables EVENT, STATUS, STATE, USED and PLACE.
"""
import os
import socket
import sys
import time
import types

EXECJOB_BEGIN, EXECJOB_EPILOGUE, EXECJOB_END = "begin", "epilogue", "end"
JOB_STATE_RUNNING, JOB_STATE_EXITING = 4, 5
LOG_WARNING = 1


class Resources:
    """A default OpenPBS defines no ngpus. Such a name raises AttributeError, and one that is only unset is None."""

    def __init__(self, **values):
        self.values = {"ncpus": None, "mem": None, "walltime": None, "place": None, **values}

    def __contains__(self, name):
        return name in self.values

    def __getitem__(self, name):
        if name not in self.values:
            raise AttributeError(f"'pbs_resource' object has no attribute '{name}'")
        return self.values[name]


class Duration(int):
    def __str__(self):
        return time.strftime("%H:%M:%S", time.gmtime(self))


def get_local_nodename():
    return socket.gethostname()


def size_to_kbytes(size):
    return int(size[:-2]) * 1024


def logmsg(level, message):
    print(message, file=sys.stderr)


def event():
    kind, first = os.environ["EVENT"], get_local_nodename() == "n1"
    job = types.SimpleNamespace(
        id=os.environ["ID"], euser=os.environ["OWNER"], egroup=os.environ["GROUP"], Job_Name="--strict $(x)", queue="workq",
        project="_pbs_project_default", Account_Name="acct1", run_count=2, exec_host2="n1:15002/0*2+n2:15002/0*1",
        Resource_List=Resources(ncpus=3, mem="1024mb", walltime=Duration(600), place=os.environ.get("PLACE", "free")),
        resources_used=Resources(), Exit_status=None, stime=None, job_state=0, in_ms_mom=lambda: first,
    )
    if kind != EXECJOB_BEGIN:
        # Only the first node knows the status and the time.
        job.Exit_status = int(os.environ["STATUS"]) if first else 0
        job.resources_used = Resources(walltime=Duration(os.environ["USED"] if first else 0))
        job.job_state = JOB_STATE_RUNNING if os.environ.get("STATE") == "running" else JOB_STATE_EXITING
        job.stime = int(time.time()) - 300
    return types.SimpleNamespace(type=kind, job=job, accept=lambda: print("accepted"))
