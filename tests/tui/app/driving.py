"""Driving the app with Textual's pilot, and reading its screen as a user would."""

import asyncio
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from textclf.data import Source
from textclf_tui.app import Workbench

SMALL, LARGE = (80, 24), (160, 45)
CONTROLS = {"\r": "enter", "\t": "tab", "\b": "backspace", "\x1b": "escape", "\x10": "ctrl+p"}


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def view(self):
        return self.app.runs.open.view

    async def look(self):
        """The screen once it has caught up. Straight after a change, it may still have the old layout."""
        await self.pilot.pause()
        await self.pilot.pause()
        return self.screen

    async def until(self, condition, seconds=30):
        for _ in range(seconds * 20):
            if condition():
                return
            await asyncio.sleep(0.05)
        raise AssertionError(f"It never happened. The screen:\n{self.screen}")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.until(lambda: self.app.key_order.is_idle or not self.app.is_running)

    async def burst(self, typed):
        """All at once, as from a fast typist or a slow link. The pilot's own keys each wait for the last."""
        for character in typed:
            key = CONTROLS.get(character) or _character_to_key(character)
            self.app.post_message(events.Key(key, character))
        await self.pilot.pause()
        await self.press()

    async def click(self, text):
        await self.sees(text)
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(line.index(text) + len(text) // 2, y))

    async def open(self, session, tab):
        self.app.runs.open_session(session)
        await self.until(lambda: self.app.runs.is_open(session))
        await self.app.action_show_tab(tab)
        await self.pilot.pause()

    async def choose(self, **settings):
        """Fill in the Train form, without the keys that it would take."""
        await self.app.action_show_tab("train")
        form = self.app.panes["train"].form
        for name, value in settings.items():
            form.set(next(field for field in form.choices.fields() if field.name == name), str(value))
        await self.until(lambda: self.app.dataset is not None and self.app.settings == form.choices.settings)


@asynccontextmanager
async def using(store, data=None, size=SMALL, **arguments):
    app = Workbench(store=store, source=Source(data=(str(data),)) if data else None, **arguments)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            await pilot.pause()
            yield User(pilot)
    finally:
        app.runs.trainer.stop()
        app.runs.trainer.finish()
