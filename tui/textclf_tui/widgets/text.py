"""Small builders of styled text. `Content` is never read as markup, which a plain `str` would be."""

from typing import Literal

from textual.content import Content
from textual.style import Style

from textclf_tui.display import shown

Align = Literal["left", "center", "right"]


def plain(text: str, style: str = "", *, multiline: bool = False) -> Content:
    """Users' text, safe for any widget, title or notification."""
    text = shown(text, multiline=multiline)
    return Content.styled(text, style) if style else Content(text)


def fitted(content: Content, width: int, align: Align = "left") -> Content:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    if width <= 0:
        return Content()
    content = content.truncate(width, ellipsis=True)
    spare = width - content.cell_length
    left = {"left": 0, "center": spare // 2, "right": spare}[align]
    return content.pad(left, spare - left)


def key_hint(key: str, meaning: str, action: str | None = None) -> Content:
    """A key and what it does. With an action, such as "app.train", it can be clicked too."""
    hint = Content.assemble((key, "bold $accent"), " ", plain(meaning, "$muted"))
    return clickable(hint, action) if action else hint


def clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"@click": action}))


def meter(share: float, width: int, colour: str) -> Content:
    """A bar in half cells, on a thinner track so that it reads without colour."""
    halves = round(min(max(share, 0), 1) * width * 2)
    if share > 0 and width > 0:
        halves = max(halves, 1)
    bar = "━" * (halves // 2) + "╸" * (halves % 2)
    return Content.assemble((bar, colour), ("─" * (width - len(bar)), "$line"))
