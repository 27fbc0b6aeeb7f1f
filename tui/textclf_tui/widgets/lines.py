"""The base of every chart and table: it draws only visible lines, and repaints only those that changed."""

from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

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
        if self._drawn_for != self._viewpoint():
            self._drawn_for = None
            self.refresh()
            return
        before, self._lines = self._lines, self._drawn()
        for y, (old, new) in enumerate(zip(before, self._lines, strict=True)):
            if not old.is_same(new):
                self._strips.pop(y, None)
                self.refresh(Region(0, y, self.size.width, 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._keep_current()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        if y not in self._strips:
            line = self._lines[y]
            strips = Visual.to_strips(self, line, max(line.cell_length, 1), 1, self.visual_style, pad=True)
            self._strips[y] = strips[0].simplify()
        return self._strips[y]

    def _viewpoint(self) -> object:
        """All that the lines depend on besides the data."""
        looks = self.visual_style, self.app.theme, self.has_focus
        return self.scrollable_content_region.size, self.scroll_offset, looks

    def _keep_current(self) -> None:
        if (viewpoint := self._viewpoint()) != self._drawn_for:
            self._drawn_for, self._lines, self._strips = viewpoint, self._drawn(), {}

    def _drawn(self) -> list[Content]:
        width, height = self.scrollable_content_region.size
        lines = self.draw(width, height)[:height] if width > 0 and height > 0 else []
        return [fitted(line, width) for line in lines + [Content()] * (height - len(lines))]
