"""The base of every chart and table: it draws only visible lines, and repaints only those that changed."""

from rich.segment import Segment
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from textclf_tui.widgets.text import fitted


class LineView(ScrollView, can_focus=False):
    """Subclasses give `draw`, and `extent` if they scroll, and call `redraw` when their data changes."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.auto_links = False
        self._lines: list[Content] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_for: object = None
        self._looks: object = None

    def draw(self, width: int, height: int) -> list[Content]:
        """The lines in view, at the current `scroll_offset`."""
        raise NotImplementedError

    def extent(self) -> Size:
        """The size of everything there is to scroll through."""
        return Size(0, 0)

    @property
    def text(self) -> str:
        """What is in view, without its styles."""
        self._keep_current()
        return "\n".join(line.plain for line in self._lines)

    def redraw(self) -> None:
        self.virtual_size = self.extent()
        if self._drawn_for != self._viewpoint():  # Hidden or moved: it is drawn when it is next painted.
            self._drawn_for = None
            self.refresh()
            return
        for y in self._replace_lines():
            self.refresh(Region(0, y, self.size.width, 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._keep_current()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        if y not in self._strips:
            pieces = self._lines[y].render(self.visual_style, end="", parse_style=self._parse_style)
            self._strips[y] = Strip(Segment(text, style.rich_style) for text, style in pieces).simplify()
        return self._strips[y]

    def _parse_style(self, style: str | Style) -> Style:
        return self.app.stylesheet.parse_style(style)

    def _viewpoint(self) -> object:
        """All that the lines depend on besides the data."""
        return self.scrollable_content_region.size, self.scroll_offset, self.has_focus

    def _keep_current(self) -> None:
        if (looks := (self.visual_style, self.app.theme)) != self._looks:
            self._looks, self._strips = looks, {}
        if (viewpoint := self._viewpoint()) != self._drawn_for:
            self._drawn_for = viewpoint
            self._replace_lines()

    def _replace_lines(self) -> list[int]:
        """Draw afresh, and say which lines differ."""
        before, self._lines = self._lines, self._drawn()
        changed = [y for y, line in enumerate(self._lines) if y >= len(before) or not line.is_same(before[y])]
        for y in changed:
            self._strips.pop(y, None)
        return changed

    def _drawn(self) -> list[Content]:
        width, height = self.scrollable_content_region.size
        lines = self.draw(width, height)[:height] if width > 0 and height > 0 else []
        return [fitted(line, width) for line in lines + [Content()] * (height - len(lines))]
