"""Small builders of styled text. `Content` is never read as markup, which a plain `str` would be."""

from collections.abc import Iterable
from typing import Literal

from rich.cells import cell_len
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from textclf_tui.display import shown

Align = Literal["left", "center", "right"]
DOT = Content.styled(" · ", "not bold $muted")  # Between the facts of a title.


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


def ending(name: str, width: int) -> str:
    """A name that loses its start where room is short, since runs on one data set differ at the end."""
    name = shown(name)
    while cell_len(name) > width and len(name) > 1:
        name = "…" + name[2:]
    return name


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


def centred(content: Content, width: int, height: int) -> list[Content]:
    """The lines of a message in the middle of an empty box."""
    lines = [fitted(line, width, "center") for line in content.split("\n", allow_blank=True)]
    return [Content()] * ((height - len(lines)) // 2) + lines


def hinted(message: str, *hints: Content) -> Content:
    """What an empty box says: why it is empty, and the keys to press next."""
    return Content.assemble(plain(message, "$muted"), "\n\n", Content("   ").join(hints))


def widest(names: Iterable[str]) -> int:
    return max((cell_len(shown(name)) for name in names), default=0)


def set_titles(box: Widget, title: Content, subtitle: Content | None = None) -> None:
    """Only where their words have changed, because setting a title repaints the whole box."""
    if box.border_title != (title.markup or None):
        box.border_title = title or None
    if subtitle is not None and box.border_subtitle != (subtitle.markup or None):
        box.border_subtitle = subtitle or None
