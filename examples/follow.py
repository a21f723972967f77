#!/usr/bin/env python3
"""Print a job's CPU use as `jobsum tail --follow` does, from its files alone.

Usage: follow.py psutil_JOBID.manifest.json
"""

from __future__ import annotations

import json
import math
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, TypedDict

BUCKET_MS = 5000
START_TIMEOUT_MS = 10_000


class Entry(TypedDict):
    log: str


class Manifest(TypedDict):
    nodes_expected: int
    files: list[Entry]


class Record(TypedDict, total=False):
    event: str
    t: float
    dt_sec: float
    interval_sec: float
    cpu_pct_sum: float


class Bucket(TypedDict):
    t: float
    cpu_pct_sum: float
    nodes_reporting: int
    nodes_expected: int


@dataclass
class Mean:
    total: float = 0
    ms: int = 0


@dataclass
class Log:
    path: Path
    offset: int = 0
    reached_ms: int = 0  # the end of the last window
    silent_after_ms: float = 60_000
    is_open: bool = False  # between a job_start and its job_end

    def new_windows(self) -> Iterator[tuple[int, int, float]]:
        """Yield the start, the end and the CPU use of each new sample."""
        if not self.path.exists():
            return  # the node is still starting
        with self.path.open("rb") as file:
            file.seek(self.offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return  # the rest of it is on its way
                self.offset += len(line)
                try:
                    record: Record = json.loads(line)
                    event, t_ms = record["event"], round(record["t"] * 1000)
                    if event == "job_start":
                        self.is_open, self.reached_ms = True, max(t_ms, self.reached_ms)
                    elif event == "job_end":
                        self.is_open = False
                    elif event == "job_log":
                        start = max(t_ms - round(record["dt_sec"] * 1000), self.reached_ms)
                        self.reached_ms = max(t_ms, self.reached_ms)
                        self.silent_after_ms = max(3000 * record.get("interval_sec", 0), 60_000)
                        yield start, t_ms, float(record["cpu_pct_sum"])
                except (ValueError, KeyError, TypeError):
                    continue  # a damaged line, or an event that we do not know


def follow(manifest_path: Path) -> Iterator[Bucket]:
    logs: dict[str, Log] = {}
    buckets: dict[int, dict[str, Mean]] = defaultdict(lambda: defaultdict(Mean))
    printed_ms = 0
    while True:
        manifest: Manifest = json.loads(manifest_path.read_text())  # it can grow
        names = [entry["log"] for entry in manifest["files"]]
        for name in names:
            log = logs.setdefault(name, Log(manifest_path.parent / name))
            for start, end, cpu_pct in log.new_windows():
                start = max(start, printed_ms)
                while start < end:  # a window can span buckets
                    edge = (start // BUCKET_MS + 1) * BUCKET_MS
                    mean, ms = buckets[edge][name], min(end, edge) - start
                    mean.total, mean.ms, start = mean.total + cpu_pct * ms, mean.ms + ms, edge

        now_ms = time.time() * 1000
        waits: list[float] = [
            log.reached_ms for log in logs.values() if log.is_open and now_ms - log.reached_ms < log.silent_after_ms
        ]
        newest_ms = max((log.reached_ms for log in logs.values()), default=0)
        is_over = not waits and 0 < newest_ms < now_ms - START_TIMEOUT_MS  # a late node or region has had its time
        if not all(logs[name].is_open for name in names):
            waits.append(now_ms - START_TIMEOUT_MS)
        settled_ms = math.inf if is_over else min(waits, default=0)
        for printed_ms in sorted(edge for edge in buckets if edge <= settled_ms):
            means = buckets.pop(printed_ms).values()
            yield {
                "t": printed_ms / 1000,
                "cpu_pct_sum": round(sum(mean.total / mean.ms for mean in means), 2),
                "nodes_reporting": len(means),
                "nodes_expected": manifest["nodes_expected"],
            }
        if is_over:
            return
        time.sleep(1)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for bucket in follow(Path(sys.argv[1])):
        print(json.dumps(bucket), flush=True)
