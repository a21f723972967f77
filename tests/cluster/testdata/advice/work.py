"""The Python workloads of work.sh."""

import mmap
import multiprocessing
import os
import sys
import time


def for_seconds(seconds, step):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        step()


def mapped():
    """Looks things up all over a database that is far larger than its own memory."""
    with open("/scratch/db", "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as db:
        for _ in range(2):
            for_seconds(6, lambda: sum(db[::4096]))


def forked():
    """Sixteen workers read one table of 200 MiB."""
    table = b"x" * (200 << 20)
    fork = multiprocessing.get_context("fork")
    workers = [fork.Process(target=for_seconds, args=(12, lambda: (table.count(b"y", 0, 1 << 20), time.sleep(0.02)))) for _ in range(16)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def multiply(_):
    import numpy

    a = numpy.ones((200, 200))
    for_seconds(14, lambda: a @ a)


def blas():
    """A worker for each CPU, each of which starts a BLAS thread for each CPU."""
    with multiprocessing.get_context("fork").Pool(2) as pool:
        pool.map(multiply, range(2), chunksize=1)


def small_files():
    def once():
        fd = os.open("/scratch/part", os.O_WRONLY | os.O_CREAT)
        os.write(fd, b"x" * 100)
        os.fsync(fd)
        os.close(fd)
        os.remove("/scratch/part")

    for_seconds(13, once)


globals()[sys.argv[1]]()
