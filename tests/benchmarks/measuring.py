"""Running a command to its end, with its time and peak memory."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from itertools import count
from math import inf
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("textclf-tui")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SAMPLE_SECONDS = 0.1
SAMPLES_A_SEARCH = 5  # Finding the children reads every process of the machine.


class Failed(Exception):
    pass


class OutOfMemory(Failed):
    pass


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu: float
    peak: int  # In bytes, with its child processes.


def family(pid):
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def resident(process):
    with contextlib.suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def measure(command, output, *, environment=(), seconds=inf, memory=inf, count_root=True):
    """Standard output goes to the open file `output`. Past `seconds` or `memory` the command is killed.

    The kernel gives the peak of the largest process, and samples give that of them all together. The kernel's
    is never below this process's own, so a caller that wants a small peak has to stay small.
    """
    ended, peak, overrun = threading.Event(), 0, None

    def watch():
        nonlocal peak, overrun
        for sample in count():
            if ended.wait(SAMPLE_SECONDS):
                break
            if sample % SAMPLES_A_SEARCH == 0:
                processes = family(process.pid)[not count_root :]
            peak = max(peak, sum(map(resident, processes)))
            if peak > memory:
                overrun = OutOfMemory(f"over {memory / 1e9:.1f} GB")
            elif time.perf_counter() - began > seconds:
                overrun = Failed(f"not done after {seconds:.0f} s")
            if overrun:
                return kill(process.pid)
        return None

    with tempfile.TemporaryFile() as log:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=log,
            env=os.environ | dict(environment),
        )
        threading.Thread(target=watch, daemon=True).start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except BaseException:
            kill(process.pid)
            raise
        finally:
            ended.set()
        took, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        if status:
            log.seek(0)
            raise overrun or Failed(log.read().decode(errors="replace") or f"status {process.returncode}")
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(took, usage.ru_utime + usage.ru_stime, max(peak, largest))


def kill(pid):
    for process in family(pid):
        with contextlib.suppress(psutil.Error):
            process.kill()


def run_json(command, **options):
    """The JSON that a command prints, and its usage."""
    with tempfile.TemporaryFile() as output:
        usage = measure(command, output, **options)
        output.seek(0)
        return json.load(output), usage


def without_cached_embeddings(empty_folder):
    """An environment in which encoders are still found, and nothing that they have worked out is."""
    hub = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface")
    return {"HF_HOME": os.environ.get("HF_HOME", str(hub)), "XDG_CACHE_HOME": str(empty_folder)}
