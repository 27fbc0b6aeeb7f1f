"""The dialog that exports a session."""

import threading
from functools import partial
from time import monotonic
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Static

from textclf.errors import OutputExistsError, TextclfError
from textclf.exporting import FORMATS, Exported, export_session, format_of
from textclf.exporting.formats import choose_format
from textclf.sessions import Session
from textclf_tui.display import duration
from textclf_tui.screens.dialogs import Choice, Dialog, TextField, button, confirm
from textclf_tui.threads import run_in_thread
from textclf_tui.widgets.table import Column, Table
from textclf_tui.widgets.text import plain, widest
from textclf_tui.wording.exports import summary

NAMES = list(FORMATS)


class ExportDialog(Dialog[None]):
    """It stays open after an export, to say what was written and for the next one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority, or a letter typed straight after would reach the field first.
        Binding("up", "move(-1)", "Up", tooltip="Choose the format above", show=False, priority=True),
        Binding("down", "move(1)", "Down", tooltip="Choose the format below", show=False, priority=True),
        Binding("enter", "export", "Export", tooltip="Write the export", show=False),
        Binding("ctrl+y", "copy", "Copy", tooltip="Copy the path that was written", show=False),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, session: Session) -> None:
        super().__init__(f"Export {session.name}")
        self._session, self._model = session, session.manifest.settings["model"]
        self._table = Table([Column("", widest(NAMES), "left"), Column("", 1, "left", most=200)])
        self._table.can_focus = False  # The arrows move it from the field, so both are always at hand.
        self._suffix = FORMATS[NAMES[0]].suffix
        self._field = TextField(session.name + self._suffix)
        self._field.select_on_focus = False
        self._status = Static(id="export-status")
        self._cancel: threading.Event | None = None  # While an export is under way.
        self._phase, self._began, self._written = "", 0.0, ""

    def body(self) -> ComposeResult:
        self._table.show(len(NAMES), self._cells)
        yield self._table
        yield Horizontal(Label("Save as"), self._field, id="export-output")
        yield self._status

    def buttons(self) -> list[Widget]:
        return [
            button("^y", "Copy path", "screen.copy", "export-copy"),
            button("enter", "Export", "screen.export", "export-start"),
            button("esc", "Close", "screen.cancel", "export-close"),
            button("esc", "Cancel", "screen.cancel", "export-cancel"),
        ]

    def on_mount(self) -> None:
        self.set_interval(0.5, self._show_progress)
        self._describe()

    def on_unmount(self) -> None:
        if self._cancel:
            self._cancel.set()

    def on_button_pressed(self, _: Button.Pressed) -> None:
        self._field.focus()

    def on_table_highlighted(self) -> None:
        """A name that still ends as the last format's did is given this one's ending."""
        value, suffix = self._field.value, FORMATS[self._format].suffix
        if ending := format_of(value):
            stem = (
                value.removesuffix(self._suffix) if value.endswith(self._suffix) else value.rpartition(".")[0]
            )
            value = value if ending == self._format else stem + suffix
        elif value.endswith(self._suffix):
            value = value.removesuffix(self._suffix) + suffix
        self._suffix, self._field.value, self._field.cursor_position = suffix, value, len(value)
        self._describe()

    def on_input_changed(self, _: Input.Changed) -> None:
        if (name := format_of(self._field.value)) and name != self._format:
            self._table.move_to(NAMES.index(name))
            self._suffix = FORMATS[name].suffix
            self._describe()

    def on_table_selected(self) -> None:
        self.action_export()

    def on_input_submitted(self) -> None:
        self.action_export()

    def action_move(self, rows: int) -> None:
        if not self._cancel:
            self._table.move_to(self._table.cursor + rows)
            self.on_table_highlighted()

    def action_export(self, force: bool = False) -> None:
        if self._cancel or not self.is_active:
            return
        name, output, cancel = self._format, self._field.value.strip() or None, threading.Event()
        self._phase, self._began = "Starting", monotonic()
        self._set_working(cancel)
        self._show_progress()

        def work() -> Exported:
            return export_session(
                self._session, name, output, force=force, progress=self._note_phase, cancelled=cancel.is_set
            )

        run_in_thread(self, work, self._done, self._failed, daemon=False)

    def action_copy(self) -> None:
        if self._written:
            self.app.copy_to_clipboard(self._written)
            self.notify("Copied the path")

    def action_cancel(self) -> None:
        if self._cancel and not self._cancel.is_set():
            self._cancel.set()
            self._show_progress()
        else:
            super().action_cancel()

    @property
    def _format(self) -> str:
        return NAMES[self._table.cursor]

    def _cells(self, row: int) -> list[Content]:
        name = NAMES[row]
        if FORMATS[name].fits(self._model):
            return [plain(name, "bold"), plain(FORMATS[name].summary)]
        return [plain(name, "$muted"), plain(f"Not for {self._model}.", "$muted")]

    def _describe(self) -> None:
        try:
            choose_format(self._format, None, self._model)
        except TextclfError as error:
            self._say(plain(str(error), "$warning"))
        else:
            kind = "folder" if FORMATS[self._format].folder else "file"
            self._say(plain(f"↑ ↓ choose the format. This one is a {kind}.", "$muted"))

    def _note_phase(self, phase: str) -> None:
        self._phase = phase

    def _show_progress(self) -> None:
        if self._cancel:
            phase = "Cancelling" if self._cancel.is_set() else self._phase
            self._say(plain(f"{phase}… {duration(monotonic() - self._began)}", "$primary"))

    def _done(self, exported: Exported) -> None:
        self._set_working(None)
        self._written = exported.output
        self.add_class("-written")
        first, *rest = summary(exported)
        notices = [plain(f"! {notice}", "$warning") for notice in exported.notices]
        self._say(plain(f"✓ {first}", "$success"), *notices, *(plain(line, "$muted") for line in rest))

    def _failed(self, error: TextclfError) -> None:
        cancelled = self._cancel and self._cancel.is_set()
        self._set_working(None)
        if cancelled:
            self._say(plain("Cancelled. Nothing was written.", "$muted"))
        elif isinstance(error, OutputExistsError):
            self._describe()
            again = partial(self.call_later, self.action_export, force=True)  # Once the question has gone.
            confirm(self, error.title, f"Replace {error.cause}?", Choice("replace", "Replace", "r"), again)
        else:
            self._say(plain(f"✗ {error}", "$error"))

    def _set_working(self, cancel: threading.Event | None) -> None:
        self._cancel = cancel
        self.set_class(bool(cancel), "-working")
        self._table.disabled = self._field.disabled = bool(cancel)
        if not cancel:
            self._field.focus()

    def _say(self, *lines: Content) -> None:
        self._status.update(Content("\n").join(lines))
        wanted = self._status if len(lines) > 1 else self._table  # A small terminal has room for only one.
        self.call_after_refresh(wanted.scroll_visible, animate=False)
