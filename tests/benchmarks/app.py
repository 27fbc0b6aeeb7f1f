"""How quick the workbench is, and how much it costs training, on a real pseudo-terminal.

    python tests/benchmarks/app.py DATA_FOLDER [--model bilstm] [--epochs 2] [--limit N] [--size 200x55]

DATA_FOLDER holds ag_news. The same run is trained three times: by `train`, in the app while it is only
watched, and in the app while keys are pressed. A key's time ends when what it asks for has been painted.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import psutil

from textclf.sessions import SessionStore, read_result

sys.path.insert(0, str(Path(__file__).parents[1]))
from tui.app.terminal import COMMAND, DOWN, UP, Terminal

IDLE_SECONDS = 10
SETTLE_SECONDS = 8
KEY_GAP_SECONDS = 0.25
# A round of keys, each with text that only its own paint holds. Most repaint the whole screen.
KEYS = [
    ("3", "Confusion|first epoch ends"),
    ("5", "Sessions ·"),
    ("1", "Classes"),
    ("2", "Accuracy"),
    ("e", "Reset"),
    (UP, "saved as"),
    (DOWN, "Most passes"),
    ("e", "Settings"),
]


def headless(options, store):
    settings = ["--epochs", str(options.epochs), "--model", options.model]
    command = [COMMAND, "train", *options.reading, *settings, "--sessions", str(store.root), "--json"]
    subprocess.run(command, check=True, capture_output=True)
    return read_result(store.open("latest"))


def start_run(terminal, options, store):
    terminal.wait_for("Classes")
    terminal.set_up_run(options.model, options.epochs)
    time.sleep(SETTLE_SECONDS)
    terminal.press("t", until="● training")
    return store.open("latest")


def watched(options, store):
    """The run's result, the bytes written a second, and then the idle share of a core."""
    with Terminal(*options.reading, "--sessions", store.root, size=options.size) as terminal:
        session = start_run(terminal, options, store)
        since, began = len(terminal.chunks), time.perf_counter()
        while session.is_running():
            time.sleep(0.25)
        rate = len(terminal.output(since)) / (time.perf_counter() - began)
        time.sleep(SETTLE_SECONDS)
        idle = psutil.Process(terminal.process.pid).cpu_percent(IDLE_SECONDS) / 100
    return read_result(session), rate, idle


def key_times(options, store):
    with Terminal(*options.reading, "--sessions", store.root, size=options.size) as terminal:
        session, times = start_run(terminal, options, store), []
        for key, painted in itertools.cycle(KEYS):
            time.sleep(KEY_GAP_SECONDS)
            if not session.is_running():
                break
            pressed = time.perf_counter()
            times.append(terminal.press(key, until=painted) - pressed)
    return times


def report(name, value, target, met):
    print(f"{name:<34}{value:>26}   target {target:<12}{'met' if met else 'MISSED'}", flush=True)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--model", default="bilstm")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--size", default="200x55", type=lambda text: tuple(map(int, text.split("x"))))
    options = parser.parse_args()
    limit = ["--limit", str(options.limit)] if options.limit else []
    options.reading = [str(options.data_folder / "ag_news"), *limit]

    with tempfile.TemporaryDirectory() as folder:
        store = SessionStore(folder)
        alone = headless(options, store)
        beside, written, idle = watched(options, store)
        kept = beside.rows_per_second / alone.rows_per_second
        speeds = f"{beside.rows_per_second:,.0f}/{alone.rows_per_second:,.0f} rows/s {kept:.0%}"
        met = [report("training speed, app/headless", speeds, ">= 85%", kept >= 0.85)]
        met.append(
            report("written during a run", f"{written / 1000:.1f} kB/s", "< 30 kB/s", written < 30_000)
        )
        met.append(report("idle", f"{idle:.1%} of a core", "< 2%", idle < 0.02))
        times = key_times(options, store)
        slow = quantiles(times, n=20, method="inclusive")[-1]
        value = f"{median(times) * 1000:.0f} ms, p95 {slow * 1000:.0f} ms"
        met.append(report(f"key to paint, median of {len(times)}", value, "p95 < 100 ms", slow < 0.1))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
