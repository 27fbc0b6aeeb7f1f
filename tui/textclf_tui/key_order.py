"""Handling keys strictly in the order that they were typed.

Textual sends a key to the focused widget at once, and runs its binding only after it has bubbled back, behind
the keys typed since. In a burst, letters meant for a field that is about to open would run as commands. So
each key waits here until the one before it has done its work. Drawing is not waited for.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from textual.app import App
from textual.message_pump import MessagePump

PATIENCE_SECONDS = 3  # The longest that a key waits for slow work.
POLL_SECONDS = 0.01


class KeyOrder:
    def __init__(self, app: App[Any], is_busy: Callable[[], bool]) -> None:
        """`is_busy` says whether a thread is about to change what a key would act on."""
        self._app, self._is_busy = app, is_busy
        self._waiting: deque[tuple[Callable[[], object], float]] = deque()  # The first is under way.

    @property
    def is_idle(self) -> bool:
        return not self._waiting

    def put(self, step: Callable[[], object], *, ahead: bool = False) -> None:
        """The app will call `step` in its turn, or `ahead` of the keys that wait."""
        self._waiting.insert(1 if ahead else len(self._waiting), (step, monotonic() + PATIENCE_SECONDS))
        if len(self._waiting) == 1:
            self._app.run_worker(self._take_turns(), group="keys")

    async def _take_turns(self) -> None:
        await self._settle()  # A click may have just opened a dialog.
        while self._waiting and self._app.screen_stack:
            step, deadline = self._waiting[0]
            while self._is_busy() and monotonic() < deadline:
                await asyncio.sleep(POLL_SECONDS)
                await self._settle()
            self._app.call_later(step)
            await _caught_up(self._app)
            await self._follow_a_message()  # The key, on its way up to its binding.
            await self._settle()
            self._waiting.popleft()

    async def _settle(self) -> None:
        """A key's messages may open or close a dialog or move the focus, which sends more of them."""
        while await self._follow_a_message() != self._focus_path():
            pass

    async def _follow_a_message(self) -> list[MessagePump]:
        path = self._focus_path()
        for node in path:
            await _caught_up(node)
        return path

    def _focus_path(self) -> list[MessagePump]:
        stack = self._app.screen_stack
        return [*(stack[-1].focused or stack[-1]).ancestors_with_self] if stack else []


async def _caught_up(node: MessagePump) -> None:
    """Until it has read the messages that it has now, or has closed with them unread."""
    reached = asyncio.Event()
    is_open = node.call_later(reached.set)
    while is_open and not reached.is_set():
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await reached.wait()
        is_open = node.is_running
