"""A stand-in for the module that PBS gives its hooks, with what a real one was seen to hold."""
import os
import socket
import sys
import types

EXECJOB_BEGIN, EXECJOB_EPILOGUE, LOG_WARNING = "begin", "epilogue", 1


def get_local_nodename():
    return socket.gethostname()


def size_to_kbytes(size):
    return int(size[:-2]) * 1024


def logmsg(level, message):
    print(message, file=sys.stderr)


def event():
    job = types.SimpleNamespace(
        id=os.environ["ID"], euser=os.environ["OWNER"], egroup=os.environ["GROUP"], Job_Name="--strict $(x)", queue="workq",
        project="_pbs_project_default", Account_Name="acct1", run_count=2, exec_host2="n1:15002/0*2+n2:15002/0*1",
        Resource_List={"ncpus": 3, "ngpus": None, "mem": "1024mb", "walltime": 600},
        Exit_status=271 if get_local_nodename() == "n1" else 0,
    )
    return types.SimpleNamespace(type=os.environ["EVENT"], job=job, accept=lambda: print("accepted"))
