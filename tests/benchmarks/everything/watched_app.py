"""The real command, with a task beside the app that notes each time its event loop is late."""

import asyncio
import os
import time
from functools import partialmethod
from pathlib import Path

from textual.app import App

from textclf_tui.cli import main

TICK_SECONDS = 0.01


async def note_stalls(_):
    with Path(os.environ["STALLS_FILE"]).open("w", buffering=1) as notes:
        while True:
            due = time.perf_counter() + TICK_SECONDS
            await asyncio.sleep(TICK_SECONDS)
            print(due, time.perf_counter(), file=notes)


if __name__ == "__main__":
    App.run = partialmethod(App.run, auto_pilot=note_stalls)
    main()
