"""Makes the README's picture from a real run on the built-in sample.

python scripts/screenshot.py [docs/screenshot.svg]
"""

import asyncio
import html
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from textclf.sessions import SessionStore
from textclf_tui.app import Workbench
from textclf_tui.theme import DARK

SIZE = (146, 41)
CELL_WIDTH = 12.2  # Of Rich's export.
TEXT = re.compile(r'<text (class="[^"]*-r\d+") x="([\d.]+)" (y="[\d.]+")[^>]*>([^<]*)</text>')
DEFAULT_PATH = Path(__file__).parents[1] / "docs" / "screenshot.svg"


def pinned(svg: str) -> str:
    """Put each word and symbol at its own column, so that the picture holds in any viewer's fonts."""

    def pieces(text: re.Match[str]) -> str:
        style, left, y, content = text.groups()
        parts = (
            f'<text x="{float(left) + part.start() * CELL_WIDTH:.1f}" {y}>{html.escape(part[0])}</text>'
            for part in re.finditer(r"[!-~]+|\S", html.unescape(content))
        )
        return f"<g {style}>{''.join(parts)}</g>"

    return TEXT.sub(pieces, re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL))


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(300):
        while not condition():
            await asyncio.sleep(0.1)


async def take(sessions: str) -> str:
    app = Workbench(store=SessionStore(sessions))
    app.theme = DARK.name
    async with app.run_test(size=SIZE) as pilot:
        await until(lambda: app.dataset is not None)
        await pilot.press("t")
        await until(lambda: app.runs.open and app.runs.open.view.state == "finished")
        await pilot.press("3")
        await pilot.pause(0.5)
        return pinned(app.export_screenshot(title="textclf-tui", simplify=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(sys.argv[1] if sys.argv[1:] else DEFAULT_PATH).write_text(asyncio.run(take(folder)), "utf-8")
