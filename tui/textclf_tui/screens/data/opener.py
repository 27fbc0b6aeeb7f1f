"""Opening a source: its first rows at once, then the whole, then its splits."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textclf import browsing, data, edits
from textclf.data.source import Source
from textclf.errors import TextclfError
from textclf.settings import choose_options
from textclf_tui.display import shown
from textclf_tui.jobs import Cancelled, LatestJob
from textclf_tui.run_data import division
from textclf_tui.screens.data.reading_dialog import ReadingDialog, UnreadableDialog
from textclf_tui.screens.menu import Entry, FindDialog
from textclf_tui.screens.pane import Pane

if TYPE_CHECKING:
    from textclf.browsing import Browser
    from textclf.data import AmbiguousError, Dataset


class Opener:
    """What was open stays open until the next source has been read to its end."""

    def __init__(self, pane: Pane, changed: Callable[[], object]) -> None:
        self._pane, self._workbench, self._changed = pane, pane.workbench, changed
        self._reading, self._splitting, self._edits = LatestJob(pane), LatestJob(pane), LatestJob(pane)
        self._whole: Browser | None = None
        self._first_rows: Browser | None = None
        self._split_by: object = None
        self._last_tried: Source | None = None
        self._whole_is_chosen = self._loading_is_chosen = False
        self.loading: Source | None = None

    @property
    def browser(self) -> Browser | None:
        return self._first_rows or self._whole

    @property
    def source(self) -> Source | None:
        return self.loading or (self._whole and self._whole.dataset.source) or self._last_tried

    @property
    def is_chosen(self) -> bool:
        """Whether the user asked for this data. The sample, or a session's, only stands in until they do."""
        return self._loading_is_chosen if self.loading else self._whole_is_chosen

    def open(self, source: Source, *, chosen: bool = True) -> None:
        self.loading = self._last_tried = source
        self._loading_is_chosen = chosen
        self._first_rows = None
        self._workbench.use_dataset(None)
        self._changed()
        self._reading.start(partial(_first_rows, source), partial(self._read_whole, source), self._failed)

    def cancel(self) -> None:
        self._reading.cancel()
        self._give_up()

    def change_reading(self, source: Source | None = None) -> None:
        if source := source or self.source:
            dialog = ReadingDialog(source, self._workbench.label_colour)
            self._workbench.push_screen(dialog, lambda new: self.open(new) if new else None)

    def follow_settings(self) -> None:
        """Divide the rows as a run with the Train form's settings would."""
        if not self._whole:
            return
        dataset, split_by = self._whole.dataset, division(self._workbench.settings)
        if split_by != self._split_by:
            self._split_by = split_by
            self._splitting.start(
                lambda _: _with_splits(dataset, *split_by.values()), self._divided, self._workbench.show_error
            )

    def _read_whole(self, source: Source, first_rows: Browser | None) -> None:
        self._first_rows = first_rows
        self._changed()
        self._reading.start(partial(_every_row, source), self._loaded, self._failed)

    def _loaded(self, whole: Browser) -> None:
        self._whole, self._split_by, self._whole_is_chosen = whole, None, self._loading_is_chosen
        self._settle()
        self.follow_settings()

    def _divided(self, whole: Browser) -> None:
        self._whole = whole
        self._changed()

    def _give_up(self) -> None:
        self._workbench.use_dataset(None)  # A run that was waiting for the new data must not get the old.
        self._settle()

    def _settle(self) -> None:
        self.loading = self._first_rows = None
        self._workbench.use_dataset(self._whole.dataset if self._whole else None)
        self._changed()
        if self._whole:
            self._look_for_edits(self._whole.dataset)

    def _look_for_edits(self, dataset: Dataset) -> None:
        workbench = self._workbench

        def summary(_: Cancelled) -> str:
            return edits.Editor(dataset, workbench.store).labelling.summary()

        def found(words: str) -> None:
            if workbench.dataset is dataset and not workbench.edits:  # Audit may have said since.
                workbench.edits = words

        self._edits.start(summary, found, workbench.show_error)

    def _failed(self, error: TextclfError) -> None:
        source = self.loading
        self._give_up()
        if not self._loading_is_chosen:  # A dialog would take keys, over data that nobody asked for.
            words = shown(f"The run's data cannot be read. {error.title}: {error.cause}")
            self._workbench.clear_notifications()
            self._workbench.notify(words, severity="warning", markup=False)
        elif source and isinstance(error, data.AmbiguousError):
            self._ask(source, error)
        else:
            open_other = partial(self._pane.call_later, self._pane.run_action, "open")
            self._workbench.push_screen(
                UnreadableDialog(error, partial(self.change_reading, source), open_other)
            )

    def _ask(self, source: Source, doubt: AmbiguousError) -> None:
        def answered(candidate: str | None) -> None:
            if candidate is not None:
                options = choose_options(source.options.model_dump() | {doubt.option: candidate})
                self.open(source.model_copy(update={"options": options}))

        entries = [Entry(candidate, candidate) for candidate in doubt.candidates]
        question = f"Choose the {doubt.option.replace('_', ' ')}. You can change it later with r."
        self._workbench.push_screen(FindDialog(doubt.title, entries, question=question), answered)


def _first_rows(source: Source, cancelled: Cancelled) -> Browser | None:
    """Of local data only. A failure is left to the whole reading, which has more to judge by."""
    with suppress(TextclfError, OSError):
        if all(Path(name).exists() for name in source.data):
            return browsing.Browser(data.preview(source, cancelled=cancelled))
    return None


def _every_row(source: Source, cancelled: Cancelled) -> Browser:
    with browsing.releasing_memory():
        return browsing.Browser(data.load(source, cancelled=cancelled))


def _with_splits(dataset: Dataset, seed: int, validation: float, test: float) -> Browser:
    with browsing.releasing_memory():
        return browsing.Browser(
            dataset, data.make_splits(dataset, seed=seed, validation=validation, test=test)
        )
