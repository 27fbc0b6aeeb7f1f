"""Texts as points, each in its class's colour and shape, with a cursor that reads them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from textclf_tui.theme import LABEL_COLOURS
from textclf_tui.widgets.labels import Colour, named
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import centred, plain

if TYPE_CHECKING:
    from textclf.explaining.text_map import Placement, Point

Cell = tuple[int, int]
# Their number shares no factor with that of the colours, so a pair repeats only after 132 classes.
SHAPES, PLAIN_SHAPES = "●▲■◆▼○△□◇▽+", "o^#*vx=%&$+"
PROMPT = "@"
PROMPT_STYLE = "bold reverse $foreground"
READ_CHARACTERS = 1500


class Scatter(LineView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(key, f"step{direction}", "Pick", tooltip="Map: pick the next point that way", show=False)
            for key, direction in {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}.items()
        ),
        Binding("n", "next_here", "Next here", tooltip="Map: pick the next text in the same cell"),
        Binding("home", "nearest", "Nearest", tooltip="Map: pick the text nearest to the prompt"),
    ]

    def __init__(self, colour: Colour) -> None:
        super().__init__()
        self._colour, self._message = colour, Content()
        self._points: Sequence[Point] = ()
        self._placement: Placement | None = None
        self._order: dict[str | None, int] = {}
        self._cursor = 0
        self._cells: dict[Cell, list[int]] = {}
        self._plot = (0, 0)  # Its width and height.

    @property
    def point(self) -> Point | None:
        return self._points[self._cursor] if self._points else None

    def show(self, points: Sequence[Point], message: Content | None = None) -> None:
        self._points, self._message, self._placement = points, message or Content(), None
        commonest = Counter(point.group for point in points).most_common()
        self._order = {group: rank for rank, (group, _) in enumerate(commonest)}
        self._cursor, self._plot, self._cells = 0, (0, 0), {}
        self.redraw()
        if self.has_focus:
            self.refresh_bindings()

    def place(self, placement: Placement | None) -> None:
        self._placement = placement
        self.action_nearest()

    def on_mount(self) -> None:
        self.watch(self.app, "braille", self.redraw, init=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self._points) or action not in ("step", "next_here", "nearest")

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and self._cells and 1 <= offset.y <= self._plot[1]:
            x, y = offset.x, offset.y - 1
            here = self._cells[min(self._cells, key=lambda c: (c[0] - x) ** 2 + 4 * (c[1] - y) ** 2)]
            self._pick(self._after_cursor(here) if self._cursor in here else here[0])

    def action_step(self, right: int, down: int) -> None:
        if not self._cells:
            return
        x, y = self._cell_of(self._points[self._cursor])

        def effort(cell: Cell) -> int:
            across, along = cell[0] - x, 2 * (cell[1] - y)  # A cell is twice as tall as it is wide.
            return abs(across) * (1 if right else 3) + abs(along) * (3 if right else 1)

        if ahead := [cell for cell in self._cells if (cell[0] - x) * right + (cell[1] - y) * down > 0]:
            self._pick(self._cells[min(ahead, key=effort)][0])

    def action_next_here(self) -> None:
        if self._cells:
            self._pick(self._after_cursor(self._cells[self._cell_of(self._points[self._cursor])]))

    def action_nearest(self) -> None:
        self._pick(self._placement.nearest if self._placement else self._cursor)

    def draw(self, width: int, height: int) -> list[Content]:
        if not (point := self.point):
            return centred(Content("\n").join(self._message.wrap(width)), width, height)
        reading = 2 if height < 18 else 3 if height < 30 else 5
        self._fill_cells(width, max(height - reading - 1, 1))
        grid: list[list[str | tuple[str, str]]] = [[" "] * width for _ in range(self._plot[1])]
        # With more classes than colours, the picked point's class stands out from the rest.
        singled_out = self.has_focus and len(self._order) > LABEL_COLOURS
        for (x, y), here in self._cells.items():
            group = self._points[here[0]].group
            if singled_out and any(self._points[each].group == point.group for each in here):
                group = point.group
            grid[y][x] = ("·", "$muted") if singled_out and group != point.group else self._shape(group)
        x, y = self._cell_of(point)
        shape, colour = self._shape(point.group)
        grid[y][x] = (shape, f"reverse {colour}")
        if self._placement:
            x, y = self._cell_of(self._placement)
            grid[y][x] = (PROMPT, PROMPT_STYLE)
        text = plain(point.text[:READ_CHARACTERS]).wrap(width)
        rows = (Content.assemble(*row) for row in grid)
        return [self._legend(width), *rows, self._caption(point), *text[: reading - 1]]

    def _pick(self, index: int) -> None:
        self._cursor = index
        self.redraw()

    def _after_cursor(self, here: list[int]) -> int:
        return here[(here.index(self._cursor) + 1) % len(here)]

    def _cell_of(self, place: Point | Placement) -> Cell:
        return round(place.x * (self._plot[0] - 1)), round(place.y * (self._plot[1] - 1))

    def _fill_cells(self, width: int, height: int) -> None:
        """Each cell's points, those of its commonest class first."""
        if self._plot == (width, height):
            return
        self._plot, self._cells = (width, height), {}
        for index, point in enumerate(self._points):
            self._cells.setdefault(self._cell_of(point), []).append(index)
        for here in self._cells.values():
            counts = Counter(self._points[index].group for index in here)
            here.sort(key=lambda index: -counts[self._points[index].group])

    def _shape(self, group: str | None) -> tuple[str, str]:
        if group is None:
            return ".", "$muted"
        shapes = SHAPES if getattr(self.app, "braille", True) else PLAIN_SHAPES
        return shapes[self._order[group] % len(shapes)], self._colour(group)

    def _legend(self, width: int) -> Content:
        line = Content.assemble((PROMPT, PROMPT_STYLE), " prompt  ") if self._placement else Content()
        for done, group in enumerate(self._order):
            shape, colour = self._shape(group)
            entry = plain(f"{shape} {'no label' if group is None else group}  ", colour)
            more = plain(f"+{len(self._order) - done} more", "$muted")
            needed = entry.cell_length + (more.cell_length if done + 1 < len(self._order) else -2)
            if line.cell_length + needed > width:
                return line + more
            line += entry
        return line

    def _caption(self, point: Point) -> Content:
        here = self._cells[self._cell_of(point)]
        shape, colour = self._shape(point.group)
        parts = [Content.assemble((shape, f"reverse {colour}"), " ", named(point.label, self._colour))]
        if point.answer != point.label:
            parts.append(plain("✗ answered ", "$muted") + named(point.answer, self._colour))
        notes: list[str] = [point.split]
        if self._placement and self._placement.nearest == self._cursor:
            notes.append("nearest to the prompt")
        if len(here) > 1:
            notes.append(f"{here.index(self._cursor) + 1} of {len(here)} here")
        return Content("  ").join([*parts, plain(" · ".join(notes), "$muted")])
