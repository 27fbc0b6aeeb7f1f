"""Handling keys strictly in the order that they were typed.

Textual sends a key to the focused widget at once, and runs its binding only after it has bubbled back, behind
the keys typed since. In a burst, letters meant for a field that is about to open would run as commands. So
each key waits here until the one before it has done its work.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

from textclf_tui.widgets.frame import is_typing

PATIENCE_SECONDS = 3  # The longest that a key waits for slow work.
POLL_SECONDS = 0.01
# None of these opens anything.
REPEATING = {"up", "down", "left", "right", "pageup", "pagedown", "j", "k", "backspace"}


class Turn(NamedTuple):
    step: Callable[[], object]
    event: events.Event | None
    deadline: float


class KeyOrder:
    def __init__(self, app: App[Any], is_busy: Callable[[], bool]) -> None:
        """`is_busy` says whether a thread is about to change what a key would act on."""
        self._app, self._is_busy = app, is_busy
        self._waiting: deque[Turn] = deque()
        self.is_idle = True

    def put(self, step: Callable[[], object], event: events.Event | None = None) -> None:
        """The app will call `step` in the turn of its `event`, or with none ahead of the keys that wait."""
        turn = Turn(step, event, monotonic() + PATIENCE_SECONDS)
        self._waiting.insert(0 if event is None else len(self._waiting), turn)
        if self.is_idle:
            self.is_idle = False
            self._app.run_worker(self._take_turns(), group="keys")

    async def _take_turns(self) -> None:
        await self._settle()  # A click may have just opened a dialog.
        while self._waiting and self._app.screen_stack:
            while self._is_busy() and monotonic() < self._waiting[0].deadline:
                await asyncio.sleep(POLL_SECONDS)
                await self._settle()
            first = self._waiting.popleft()
            self._app.call_later(first.step)
            while self._waiting and self._go_together(first.event, self._waiting[0].event):
                self._app.call_later(self._waiting.popleft().step)
            await _caught_up(self._app)
            await self._follow_a_message()  # The key, on its way up to its binding.
            await self._settle()
        self.is_idle = True

    def _go_together(self, first: events.Event | None, later: events.Event | None) -> bool:
        """Text for a field, or a held key. One at a time, each would be painted, and the screen would lag."""
        if not (isinstance(first, events.Key) and isinstance(later, events.Key)):
            return False
        if first.is_printable and later.is_printable and is_typing(self._app.focused):
            return True
        return first.key == later.key and first.key in REPEATING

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
