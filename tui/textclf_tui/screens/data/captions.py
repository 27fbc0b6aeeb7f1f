"""The words in the borders of the Data pane."""

from __future__ import annotations

from pathlib import PurePath
from typing import TYPE_CHECKING

from textual.content import Content

from textclf.data.source import Source
from textclf.phrases import clip, counted
from textclf_tui.screens.data.cells import Colour, label_cell
from textclf_tui.screens.data.panels import notices_of
from textclf_tui.widgets.text import DOT, clickable, key_hint, plain

if TYPE_CHECKING:
    from textclf.browsing import Browser, Selection

SAMPLE = Source(data=("sample",))


def table_title(browser: Browser | None, selection: Selection | None) -> Content:
    if not browser:
        return plain("Data")
    dataset = browser.dataset
    rows = counted(len(dataset), "row")
    if dataset.partial:
        rows = f"the first {rows}"
    if selection is not None and selection.query.narrows:
        rows = f"{len(selection):,} of {rows}"
    facts = [rows]
    if count := len(dataset.labels):
        noun = (
            "labels, any number a row"
            if dataset.task == "multilabel"
            else "classes"
            if count > 1
            else "class"
        )
        facts.append(f"{count:,} {noun}")
    return DOT.join([plain(clip(dataset.name, 30)), *(plain(fact, "not bold $foreground") for fact in facts)])


def table_footnote(browser: Browser | None, loading: Source | None, edits: str) -> Content:
    if loading:
        return DOT.join([plain(f"Reading {source_name(loading)}…", "$accent"), key_hint("esc", "cancel")])
    if not browser:
        return Content()
    notices = notices_of(browser)
    hint = Content.assemble(("n ", "bold $accent"), (counted(len(notices), "notice"), "$warning"))
    noted = [clickable(hint, "app.simulate_key('n')")] * bool(notices)
    if edits:
        audit = key_hint("6", "Audit", "app.show_tab('audit')")
        return DOT.join([*noted, audit, plain(f"Runs use your edits: {edits}", "$warning")])
    if browser.dataset.source == SAMPLE:
        hints = [key_hint("t", "trains on it"), key_hint("o", "opens your own data")]
        return DOT.join([plain("A model-written sample"), *hints])
    reading = browser.dataset.reading
    roles = f"{clip(' + '.join(reading.text), 24)} → {clip(', '.join(reading.label), 20) or 'no label'}"
    return DOT.join([plain(reading.format), plain(roles), *noted])


def row_title(browser: Browser, row: int, colour: Colour) -> Content:
    facts = [label_cell(browser, row, colour)]
    if (split := browser.split(row)) and split != "unlabelled":
        facts.append(plain(split, "$muted"))
    if (in_file := browser.dataset.row_numbers[row]) != row + 1:
        facts.append(plain(f"row {in_file:,} of its file", "$muted"))
    return DOT.join([plain(f"Row {row + 1:,}"), *(fact.stylize("not bold") for fact in facts)])


def source_name(source: Source) -> str:
    return clip(", ".join(PurePath(name).name or name for name in source.data), 40)
