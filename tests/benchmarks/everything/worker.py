"""The process of one Python cell, or the one that types at the app. It prints the cell's figures as JSON."""

import json
import resource
import sys
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from everything.cells import Cell
from everything.job import Job


def steps_of(cell):
    return getattr(import_module(f"everything.by_{cell.interface}"), cell.feature.replace("-", "_"))


def cpu_seconds():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def time_call(job):
    figures = {}

    @contextmanager
    def timed(again=False):
        began, cpu = time.perf_counter(), cpu_seconds()
        yield
        seconds = time.perf_counter() - began
        figures.update({"again": seconds} if again else {"seconds": seconds, "cpu": cpu_seconds() - cpu})

    steps_of(job.cell)(job, timed)
    return figures


if __name__ == "__main__":
    job = Job(Cell(**json.loads(sys.argv[1])), *map(Path, sys.argv[2:]))
    print(json.dumps(steps_of(job.cell)(job) if job.cell.interface == "app" else time_call(job)))
