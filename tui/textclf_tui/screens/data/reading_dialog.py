"""The form that overrides how a source is read, above a preview that follows it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Horizontal
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from textclf import browsing, data
from textclf.data.source import ReadOptions, Source
from textclf.errors import TextclfError
from textclf.settings import choose_options
from textclf_tui.jobs import Cancelled, LatestJob
from textclf_tui.screens.data.captions import source_name
from textclf_tui.screens.data.cells import Colour, excerpt, label_cell
from textclf_tui.screens.data.option_field import OptionField
from textclf_tui.screens.data.panels import notice_lines
from textclf_tui.screens.dialogs import Dialog, ErrorDialog, button, field_title, naming_fields
from textclf_tui.widgets.prose import Prose
from textclf_tui.widgets.text import fitted, plain

if TYPE_CHECKING:
    from textclf.browsing import Browser

SMALL_BYTES = 8 * 2**20
TYPING_PAUSE_SECONDS = 0.15
PREVIEWED_ROWS = 40
ABOVE = "That field is above."


class Preview(Prose):
    outcome: Browser | TextclfError | None = None

    def __init__(self, colour: Colour) -> None:
        super().__init__(classes="panel")
        self._colour = colour
        self.border_title = "Preview"

    def show(self, outcome: Browser | TextclfError) -> None:
        self.outcome = outcome
        self.border_subtitle = None
        if not isinstance(outcome, TextclfError):
            self.border_subtitle = plain("columns: " + ", ".join(outcome.dataset.reading.columns[:50]))
        self.renew()

    def on_resize(self) -> None:
        self.renew()

    def prose(self) -> Content:
        if self.outcome is None:
            return plain("Reading the first rows…", "$muted")
        if isinstance(self.outcome, TextclfError):
            return plain(f"✗ {naming_fields(str(self.outcome), ABOVE)}", "$error")
        browser, width = self.outcome, self.size.width - 1
        rows = range(min(len(browser.dataset), PREVIEWED_ROWS))
        labels = [label_cell(browser, row, self._colour) for row in rows]
        label_width = min(max((label.cell_length for label in labels), default=0), width // 4)
        lines = [
            fitted(Content.assemble(fitted(label, label_width), "  ", excerpt(browser, row, width)), width)
            for row, label in zip(rows, labels, strict=True)
        ]
        # A few rows come first, so that many notices cannot push them all out of sight.
        notices = notice_lines(browser.dataset.notices, width, ABOVE)
        first = max(self.size.height - len(notices), 2)
        return Content("\n").join([*lines[:first], *notices, *lines[first:]])


class ReadingDialog(Dialog[Source]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
        Binding("enter", "accept", "Apply"),
    ]

    def __init__(self, source: Source, colour: Colour) -> None:
        super().__init__(f"How to read {source_name(source)}")
        self._source = source
        self.fields = {
            name: OptionField(name, getattr(source.options, name)) for name in ReadOptions.model_fields
        }
        self.preview, self._help = Preview(colour), Static(id="option-help")
        self._previewing = LatestJob(self)
        self._pause: Timer | None = None

    def body(self) -> ComposeResult:
        names = list(self.fields)
        half = (len(names) + 1) // 2
        with Horizontal(id="options"):
            for column in (names[:half], names[half:]):
                with Grid():
                    for name in column:
                        yield Static(field_title(name))
                        yield self.fields[name]
        yield self._help
        yield self.preview

    def buttons(self) -> list[Widget]:
        return [
            button("enter", "Read it this way", "screen.accept"),
            button("esc", "Cancel", "screen.cancel"),
        ]

    def on_mount(self) -> None:
        self._refresh_preview()

    def on_unmount(self) -> None:
        self._previewing.cancel()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, OptionField):
            self._help.update(event.widget.explanation)

    def on_input_changed(self) -> None:
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(TYPING_PAUSE_SECONDS, self._refresh_preview)

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        if source := self._chosen():
            self.close(source)

    def _chosen(self) -> Source | None:
        try:
            options = choose_options({name: field.choice for name, field in self.fields.items()})
        except TextclfError as error:
            self._previewing.cancel()
            self.preview.show(error)
            return None
        return self._source.model_copy(update={"options": options})

    def _refresh_preview(self) -> None:
        if source := self._chosen():
            self._previewing.start(partial(_as_far_as_is_quick, source), self._previewed, self._refused)

    def _previewed(self, browser: Browser) -> None:
        reading = browser.dataset.reading
        if browser.dataset.partial and reading.task == "binary":  # The first rows of a sorted file may be.
            reading = reading.model_copy(update={"task": None})
        for name, field in self.fields.items():
            field.guess(getattr(reading, name, None), reading.columns)
        self.preview.show(browser)

    def _refused(self, error: TextclfError) -> None:
        if isinstance(error, data.AmbiguousError):
            for field in self.fields.values():
                field.guess(None, error.columns)
        self.preview.show(error)


def _as_far_as_is_quick(source: Source, cancelled: Cancelled) -> Browser:
    """All of a small source, since its first rows may hold only a few of its classes."""
    paths = [Path(name).expanduser() for name in source.names]
    files = list(
        islice((file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])), 50)
    )
    small = (
        len(files) < 50
        and all(map(Path.exists, files))
        and sum(file.stat().st_size for file in files) < SMALL_BYTES
    )
    return browsing.Browser((data.load if small else data.preview)(source, cancelled=cancelled))


class UnreadableDialog(ErrorDialog):
    """An error that another reading may cure."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("r", "remedy('r')"), Binding("o", "remedy('o')")]

    def __init__(
        self, error: TextclfError, change_reading: Callable[[], object], open_other: Callable[[], object]
    ) -> None:
        super().__init__(error)
        self._remedies = {"r": change_reading, "o": open_other}

    def buttons(self) -> list[Widget]:
        labels = {"o": "Open other data", "r": "Change the reading"}
        return [
            *super().buttons(),
            *(button(key, label, f"screen.remedy({key!r})") for key, label in labels.items()),
        ]

    def action_remedy(self, key: str) -> None:
        if self.is_active:
            self.close(None)
            self._remedies[key]()
