"""Small jobs, healthy and not: jobs.py NAME SECONDS."""

import multiprocessing
import os
import queue
import sys
import tempfile
import threading
import time
from collections.abc import Iterator

MIB = 1 << 20


def ticks(seconds: float, pause: float = 0) -> Iterator[None]:
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        yield
        time.sleep(pause)


def task(size: int) -> int:
    return sum(i * i for i in range(size))


def serial(seconds: float) -> None:
    for _ in ticks(seconds):
        task(100_000)


def pool(seconds: float) -> None:
    with multiprocessing.Pool(2) as workers:
        for _ in ticks(seconds):
            workers.map(task, [300_000] * 8)


def writer(seconds: float) -> None:
    """Writes 128 KiB a second, with next to no CPU time."""
    with tempfile.TemporaryFile(dir=".") as file:
        for _ in ticks(seconds, 1):
            os.write(file.fileno(), bytes(MIB // 8))


def gpu(seconds: float) -> None:
    """Sleeps, as a host does that waits for a long kernel with a blocking call."""
    time.sleep(seconds)


def checkpoint(seconds: float) -> None:
    """Spends most of its time in writing its state to a slow file system."""
    state = os.urandom(100 * MIB)
    serial(seconds / 10)
    with tempfile.TemporaryFile(dir=".") as file:
        for _ in ticks(seconds * 8 / 10, 1):
            os.write(file.fileno(), state[:MIB])
            os.fsync(file.fileno())
    serial(seconds / 10)


def ramp(seconds: float) -> None:
    """Fills a cache for two thirds of its time, and then only replaces its entries."""
    cache = [os.urandom(MIB) for _ in ticks(seconds * 2 / 3, 0.2)]
    for _ in ticks(seconds / 3, 0.2):
        cache = cache[1:] + [os.urandom(MIB)]
        task(200_000)


def leak(seconds: float) -> None:
    """Keeps 5 MiB a second."""
    kept = []
    for _ in ticks(seconds, 0.2):
        kept.append(b"x" * MIB)


def hang(seconds: float) -> None:
    """Works for that time, and then waits for a thread that waits for it."""
    serial(seconds)
    results: queue.Queue[int] = queue.Queue()
    collector = threading.Thread(target=results.get, daemon=True)
    collector.start()
    collector.join()


def straggler(seconds: float) -> None:
    """The second task stops for most of the time, while the first works."""
    serial(seconds * 0.2)
    (time.sleep if os.environ["SLURM_PROCID"] == "1" else serial)(seconds * 0.65)
    serial(seconds * 0.15)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (serial, pool, writer, gpu, checkpoint, ramp, leak, hang, straggler)}
    jobs[sys.argv[1]](float(sys.argv[2]))
