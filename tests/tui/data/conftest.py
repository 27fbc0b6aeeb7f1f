import asyncio
import csv
from contextlib import asynccontextmanager

import pytest

from textclf.data.source import Source
from textclf.sessions import SessionStore
from textclf_tui.app import Workbench


class Visitor:
    """Someone at the Data pane."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.pane = self.app.panes["data"]
        self.table = self.pane.rows.table

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def rows(self):
        return self.table.selection.rows.tolist() if self.table.selection is not None else None

    async def until(self, condition):
        for _ in range(3000):
            if condition():
                return
            await asyncio.sleep(0.01)
        pytest.fail("The screen never got there:\n" + "\n".join(self.lines))

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.until(lambda: self.app.key_order.is_idle)

    async def sees(self, *words):
        await self.until(lambda: all(word in "\n".join(self.lines) for word in words))

    async def loaded(self, name=None):
        def ready():
            browser = self.table.browser
            return browser and browser.splits and name in (None, browser.dataset.name)

        await self.until(ready)
        await self.pilot.pause()

    async def enter(self, text):
        """Put a whole text into the focused field, which is much quicker than pressing its keys."""
        self.app.focused.value = str(text)
        await self.pilot.pause()

    async def click_on(self, words):
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words), y))


@pytest.fixture
def visit(tmp_path):
    @asynccontextmanager
    async def visit(path=None, size=(80, 24), wait=True):
        source = Source(data=(str(path),)) if path else None
        app = Workbench(store=SessionStore(tmp_path / "sessions"), source=source)
        async with app.run_test(size=size) as pilot:
            visitor = Visitor(pilot)
            if wait:
                await visitor.loaded()
            yield visitor

    return visit


@pytest.fixture
def write(tmp_path):
    def write(name, rows, header=("text", "label")):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return write


@pytest.fixture
def fruit(write):
    """300 rows: apples, pears and plums in turn, with row 300 a copy of row 1 under another label."""
    kinds = ("apple", "pear", "plum")
    rows = [(f"a ripe {kinds[n % 3]} in crate {n + 1}", kinds[n % 3]) for n in range(299)]
    return write("fruit.csv", [*rows, (rows[0][0], "plum")])
