"""Handling keys strictly in the order that they were typed.

Textual sends a key to the focused widget at once, and runs its binding only after it has bubbled back, behind
the keys typed since. In a burst, letters meant for a field that is about to open would run as commands.
"""

import asyncio
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

from textclf_tui.widgets.frame import is_typing

PATIENCE_SECONDS = 2  # For a widget that closes with messages unread.


async def handle_now(app: App[Any], key: events.Key) -> None:
    app.app_focus = True
    await _caught_up(app.screen)  # A dialog has no focus until it is mounted.
    is_bound = await app._check_bindings(key.key, priority=True) or await app._check_bindings(key.key)
    if not is_bound and app.focused and is_typing(app.focused):
        app.focused._forward_event(key)
    for node in app.focused.ancestors_with_self if app.focused else ():
        if node is not app and app.screen in node.ancestors_with_self:
            await _caught_up(node)


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.call_later(reached.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), PATIENCE_SECONDS)
