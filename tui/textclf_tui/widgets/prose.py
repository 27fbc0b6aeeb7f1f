"""Wrapped text that costs only its visible lines to draw."""

from rich.cells import cell_len, set_cell_size
from textual.content import Content
from textual.geometry import Size

from textclf_tui.widgets.lines import LineView


def line_ranges(text: str, width: int) -> list[tuple[int, int]]:
    """Where each line starts and ends. Lines break at a space if there is one in their second half."""
    ranges, start = [], 0
    while start < len(text):
        piece = text[start : start + width + 1].partition("\n")[0]
        end, skip = len(piece), int(text.startswith("\n", start + len(piece)))
        if len(piece) > width or (not piece.isascii() and cell_len(piece) > width):
            end = _fitting(piece[:width], width)
            space = piece.rfind(" ", end // 2, end + 1)
            end, skip = (space, 1) if space > 0 else (end, 0)
        ranges.append((start, start + end))
        start += end + skip
    return ranges


def wrapped(content: Content, width: int) -> list[Content]:
    return [content[start:end] for start, end in line_ranges(content.plain, max(width, 2))]


def _fitting(piece: str, width: int) -> int:
    if piece.isascii() or cell_len(piece) <= width:
        return len(piece)
    cut = set_cell_size(piece, width)  # Pads where a wide character straddles the edge.
    return max(1, len(cut) if piece.startswith(cut) else len(cut) - 1)


class Prose(LineView, can_focus=True):
    """Subclasses give `prose`, which is asked for only once the widget is in view."""

    _prose: Content | None = None
    _ranges: tuple[tuple[int, int], ...] = ()
    _wrapped_at = 0

    def prose(self) -> Content:
        raise NotImplementedError

    def decorated(self, content: Content, start: int, end: int) -> Content:
        """A chance to style the part in view."""
        return content

    def renew(self) -> None:
        self._prose = None
        self.redraw()

    def scroll_to_character(self, position: int) -> None:
        self.virtual_size = self.extent()
        line = sum(start <= position for start, _ in self._ranges) - 1
        top = 0 if line < self.size.height else line - self.size.height // 3
        self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def on_resize(self) -> None:
        self.redraw()

    def on_show(self) -> None:
        self.redraw()

    def extent(self) -> Size:
        self._wrap()
        # A new extent lays the screen out again, so all texts that fit a fixed box have the same one.
        fixed = not (self.styles.height and self.styles.height.is_auto)
        return Size(0, max(len(self._ranges), self.size.height * fixed))

    def draw(self, width: int, height: int) -> list[Content]:
        self._wrap()
        ranges = self._ranges[self.scroll_offset.y : self.scroll_offset.y + height]
        if not ranges or self._prose is None:
            return []
        first, last = ranges[0][0], ranges[-1][1]
        part = self.decorated(self._prose, first, last)[first:last]
        return [part[start - first : end - first] for start, end in ranges]

    def _wrap(self) -> None:
        width = self.size.width - 1  # The same with and without a scroll bar.
        if width > 1 and (self._prose is None or width != self._wrapped_at):
            self._prose = self.prose() if self._prose is None else self._prose
            self._ranges, self._wrapped_at = tuple(line_ranges(self._prose.plain, width)), width
