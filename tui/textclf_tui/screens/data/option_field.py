"""One field of `ReadOptions` as a line of a form."""

import csv
import io
from collections.abc import Sequence
from typing import ClassVar, Literal, get_args, get_origin

from textual.binding import Binding, BindingType
from textual.content import Content

from textclf.data.source import ReadOptions
from textclf.phrases import clip
from textclf_tui.display import shown
from textclf_tui.screens.dialogs import TextField
from textclf_tui.widgets.text import key_hint, plain

_SPELLED = {"\t": "tab", " ": "space"}


class OptionField(TextField):
    """Anything can be typed. Where the values are known, the arrow keys or a click go through them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "cycle(-1)", show=False),
        Binding("right", "cycle(1)", show=False),
    ]

    def __init__(self, option: str, value: object) -> None:
        super().__init__(_typed(value), placeholder="auto", id=f"option-{option}")
        self._info = ReadOptions.model_fields[option]
        self._several = get_origin(self._info.annotation) is tuple
        self._names_columns = option in ("text", "label") or option.endswith("_column")
        self._values = _fixed_values(self._info.annotation)
        self._at_first, self._first_value = self.value, value

    @property
    def choice(self) -> object:
        if self.value == self._at_first:
            return self._first_value  # Which may hold characters that cannot be shown.
        if self._several:
            return [
                item.strip()
                for item in next(csv.reader([self.value], skipinitialspace=True), [])
                if item.strip()
            ]
        return self.value.strip() or _SPELLED.get(self.value)

    @property
    def explanation(self) -> Content:
        hints = [key_hint("←→", "choose")] * bool(self._values or self._names_columns)
        hints += [plain("Put commas between them.", "$muted")] * self._several
        return Content("  ").join([plain(self._info.description or ""), *hints])

    def guess(self, value: object, columns: Sequence[str]) -> None:
        """Show what the reader takes while the field is empty."""
        if not self.value:
            guessed = f"auto: {_typed(value)}" if _typed(value) else "auto"
            self.placeholder = clip(guessed, max(self.size.width, 12))  # Or it wraps out of sight.
        if self._names_columns and columns:
            self._values = tuple(_typed((column,) if self._several else column) for column in columns)

    def action_cycle(self, step: int) -> None:
        values = ["", *self._values]
        if self._values and self.value in values:
            self.value = values[(values.index(self.value) + step) % len(values)]
            self.action_end()
        elif step < 0:
            self.action_cursor_left()
        else:
            self.action_cursor_right()

    def on_click(self) -> None:
        if self._values and not self._names_columns:
            self.action_cycle(1)


def _typed(value: object) -> str:
    if isinstance(value, tuple):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return shown(line.getvalue())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else shown(_SPELLED.get(str(value), str(value)))


def _fixed_values(annotation: object) -> tuple[str, ...]:
    if annotation is bool:
        return ("yes", "no")
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(value for inner in get_args(annotation) for value in _fixed_values(inner))
