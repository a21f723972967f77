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
from typing import Iterator

BUCKET_MS = 5000
START_PATIENCE_MS = 10_000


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
                    record = json.loads(line)
                except ValueError:
                    continue
                if record["event"] == "job_start":
                    self.is_open, self.reached_ms = True, round(record["t"] * 1000)
                elif record["event"] == "job_end":
                    self.is_open = False
                elif record["event"] == "job_log":
                    end = round(record["t"] * 1000)
                    start = max(end - round(record["dt_sec"] * 1000), self.reached_ms)
                    self.reached_ms = max(end, self.reached_ms)
                    self.silent_after_ms = max(3000 * record.get("interval_sec", 0), 60_000)
                    yield start, end, record["cpu_pct_sum"]


def follow(manifest_path: Path) -> Iterator[dict[str, float]]:
    logs: dict[str, Log] = {}
    buckets: dict[int, dict[str, Mean]] = defaultdict(lambda: defaultdict(Mean))
    printed_ms = 0
    while True:
        manifest = json.loads(manifest_path.read_text())  # it can grow
        names: list[str] = [entry["log"] for entry in manifest["files"]]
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
        is_over = not waits and any(log.reached_ms for log in logs.values())
        if not all(logs[name].is_open for name in names):
            waits.append(now_ms - START_PATIENCE_MS)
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
    for bucket in follow(Path(sys.argv[1])):
        print(json.dumps(bucket), flush=True)
