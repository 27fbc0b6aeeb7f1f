"""Slow work, off the thread that draws.

Textual's own thread workers would keep the app from exiting, and `call_from_thread` would freeze with a
stalled terminal. These threads only ever post a message.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from textual.dom import DOMNode

from textclf.errors import TextclfError
from textclf_tui.screens.dialogs import ErrorDialog

ResultT = TypeVar("ResultT")


def run_in_thread(
    owner: DOMNode,
    work: Callable[[], ResultT],
    done: Callable[[ResultT], object] | None = None,
    failed: Callable[[TextclfError], object] | None = None,
    *,
    daemon: bool = True,
) -> threading.Thread:
    """Run `work`, then call `done` or `failed` on the app's thread. By default a failure opens a dialog.

    Work that uses torch needs `daemon=False`: a thread cut off inside it at exit aborts the process.
    """
    app = owner.app

    def show(error: TextclfError) -> None:
        app.push_screen(ErrorDialog(error))

    def run() -> None:
        try:
            result = work()
        except Exception as error:
            reply(failed or show, TextclfError.wrap(error))
        else:
            if done:
                reply(done, result)

    def reply(callback: Callable[..., object], value: object) -> None:
        with suppress(RuntimeError):  # The app has closed.
            owner.call_later(callback, value)

    thread = threading.Thread(target=run, name="textclf-work", daemon=daemon)
    thread.start()
    return thread
