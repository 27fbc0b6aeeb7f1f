"""How the Data pane copes with a large CSV, and with a tenth of it.

    python tests/benchmarks/browser.py [--rows 1000000] [--size 200x55]

The app runs in a fresh process, on a pseudo-terminal that is read as fast as it is written. Keys go in as
events, and a time ends when the screen has been painted.
"""

import argparse
import asyncio
import contextlib
import fcntl
import json
import os
import pty
import resource
import struct
import subprocess
import sys
import tempfile
import termios
import threading
import time
from pathlib import Path
from statistics import median, quantiles

SEARCHES = {
    "plain search": {"search": "e sea", "regex": False, "match_case": True},
    "search in any case": {"search": "CAFÉ", "regex": False, "match_case": False},
    "regular expression": {"search": r"\b(sea|tin)\w* .*\d{3}7$", "regex": True, "match_case": False},
}
GOALS = {
    "first rows, s": 2,
    "page, median ms": 50,
    **{f"{name}, s": 1 for name in SEARCHES},
    "memory, times the file": 4,
}


async def until(condition):
    while not condition():
        await asyncio.sleep(0.002)


async def painted(app):
    done = asyncio.Event()
    app.screen.call_after_refresh(done.set)
    await done.wait()


async def press(app, table, key):
    """Milliseconds from a key that moves the cursor to the paint that shows it."""
    from textual.events import Key

    began, before = time.perf_counter(), table.cursor
    app.post_message(Key(key, None))
    await until(lambda: table.cursor != before)
    await until(lambda: getattr(app.panes["data"].row_text.row, "number", None) == table.row)
    await painted(app)
    return (time.perf_counter() - began) * 1000


def idle():
    return all(thread.name != "textclf-work" for thread in threading.enumerate())


async def drive(app, started, figures):
    await until(lambda: app.panes and app.panes["data"].is_mounted)
    rows = app.panes["data"].rows
    table = rows.table
    await until(lambda: table.count)
    await painted(app)
    figures["first rows, s"] = time.time() - started
    await until(lambda: table.browser.splits)
    figures["read and split, s"] = time.time() - started
    await asyncio.sleep(3)  # The statistics and the warm-up for training have begun by now.
    await until(idle)

    cpu = time.thread_time()
    pages = [await press(app, table, "pagedown") for _ in range(40)]
    figures["page, CPU ms"] = (time.thread_time() - cpu) * 1000 / len(pages)
    figures["page, median ms"], figures["page, 95th percentile ms"] = (
        median(pages),
        quantiles(pages, n=20)[-1],
    )

    keys = []
    for name, query in SEARCHES.items():
        began = time.perf_counter()
        rows.refine(**query)
        await until(lambda query=query: table.selection.query.search == query["search"])
        await painted(app)
        figures[f"{name}, s"] = time.perf_counter() - began
    for query in SEARCHES.values():
        rows.refine(search="")
        await until(lambda: not table.selection.query.search)
        rows.refine(**query)
        while not idle():
            with contextlib.suppress(TimeoutError):  # The rows that were found arrived first.
                keys.append(await asyncio.wait_for(press(app, table, "down"), 1))
    figures["key during a search, median ms"] = median(keys or [0])

    began = time.perf_counter()
    rows.refine(search="", sort="text")
    await until(lambda: table.selection.query.sort == "text")
    figures["sort by text, s"] = time.perf_counter() - began
    app.exit()


def run_app(path, report, started):
    from textclf.data.source import Source
    from textclf.sessions import SessionStore
    from textclf_tui.app import Workbench

    figures = {}
    app = Workbench(store=SessionStore(path.parent / "sessions"), source=Source(data=(str(path),)))
    app.run(auto_pilot=lambda pilot: drive(pilot.app, started, figures))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    figures["peak memory, MB"], figures["memory, times the file"] = peak / 1e6, peak / path.stat().st_size
    report.write_text(json.dumps(figures))


def measure(path, columns, lines):
    report = path.with_suffix(".json")
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))
    command = [sys.executable, __file__, "--child", str(path), str(report), str(time.time())]
    told = {"COLUMNS": str(columns), "LINES": str(lines), "COLORTERM": "truecolor"}
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=os.environ | told):
        os.close(terminal)
        last = b""
        with contextlib.suppress(OSError):  # Linux ends a pseudo-terminal with an error.
            while written := os.read(screen, 2**16):
                last = (last + written)[-4000:]
    os.close(screen)
    if not report.exists():
        sys.exit(last.decode(errors="replace"))
    return json.loads(report.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--size", default="200x55", help="of the terminal")
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        path, report, started = arguments.child
        return run_app(Path(path), Path(report), float(started))

    from reading import write_csv

    counts, results = (arguments.rows, arguments.rows // 10), []
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            path = Path(folder, f"{count}.csv")
            write_csv(path, count)
            results.append(measure(path, *map(int, arguments.size.split("x"))))
    print(f"{'rows':<32}{counts[0]:>12,}{counts[1]:>12,}  goal for {counts[0]:,}")
    for name, figure in results[0].items():
        goal = f"under {GOALS[name]}" if name in GOALS else ""
        print(f"{name:<32}{figure:>12.2f}{results[1][name]:>12.2f}  {goal}")
    return None


if __name__ == "__main__":
    main()
