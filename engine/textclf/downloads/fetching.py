"""Downloads that report their progress as events, and stop when their generator is closed."""

import json
import os
import select
import subprocess
import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, TypeVar

from textclf.errors import DownloadError
from textclf.processes import start_python
from textclf.sessions.events import Phase

ANSWER_SECONDS = 10  # Where packets are dropped, the client would wait for minutes.
REPORT_SECONDS = 0.5
ResultT = TypeVar("ResultT")


def cached_file(repository: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, name)
    return Path(path) if isinstance(path, str) else None


def download(repository: str, *files: str, shown_as: str, advice: str) -> Generator[Phase, None, None]:
    """With no files named, those that make up an encoder."""
    began, state = time.monotonic(), dict[str, Any]()
    with start_python("textclf.downloads.child", [repository, *files], stdout=subprocess.PIPE) as child:
        try:
            for state in _latest_reports(child):
                if not state and time.monotonic() - began > ANSWER_SECONDS:
                    break
                done, total = state.get("done", 0), state.get("total", 0)
                size = f": {done / 1e6:,.0f}" + f" of {total / 1e6:,.0f}" * bool(total) + " MB"
                yield Phase(
                    name=f"Downloading {shown_as}{size * bool(state)}",
                    share=min(done / total, 1) if total else None,
                )
            else:
                child.wait()
        finally:
            child.kill()
    if child.wait() or "error" in state:
        raise DownloadError(f"Cannot download {shown_as}", _cause(repository, state), advice)


def finish(steps: Generator[Phase, None, ResultT], tell: Callable[[Phase], None] = lambda _: None) -> ResultT:
    """Run a generator of events to its end, for its result."""
    while True:
        try:
            tell(next(steps))
        except StopIteration as stop:
            result: ResultT = stop.value
            return result


def _latest_reports(child: "subprocess.Popen[bytes]") -> Iterator[dict[str, Any]]:
    """The child's latest line at a steady pace, until it ends."""
    assert child.stdout
    pipe, unread, latest, is_open = child.stdout.fileno(), b"", b"{}", True
    while is_open:
        deadline = time.monotonic() + REPORT_SECONDS
        while is_open and select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
            block = os.read(pipe, 1 << 16)
            *lines, unread = (unread + block).split(b"\n")
            latest, is_open = lines[-1] if lines else latest, bool(block)
        yield json.loads(latest)


def _cause(repository: str, state: dict[str, Any]) -> str:
    if state.get("status") in (401, 403, 404):
        return f"the Hub has no {repository}, or refuses it ({state['status']}); a private one needs HF_TOKEN"
    return str(state.get("error", "the Hugging Face Hub is out of reach"))[:200]
