"""Asking where the corrected data should go, and writing it."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from textclf import data, edits
from textclf.errors import DataError, TextclfError
from textclf.phrases import counted
from textclf_tui.screens.dialogs import Choice, TextDialog, confirm
from textclf_tui.screens.pane import Pane
from textclf_tui.threads import run_in_thread
from textclf_tui.widgets.text import plain

if TYPE_CHECKING:
    from textclf.reviewing import Review

NOTE = (
    "The data with every edit, and its other columns. End the name with .jsonl, .parquet, .csv or .tsv. "
    "The last two put ' before a text that a spreadsheet would run."
)


def export(pane: Pane, review: Review, say: Callable[[Content], object]) -> None:
    def check(typed: str) -> None:
        path = data.RowWriter(typed.strip(), review.source.source).path  # It refuses an input.
        if not path.parent.is_dir():
            raise DataError("No such folder", str(path.parent))

    def named(typed: str | None) -> None:
        if typed is None:
            return
        path = Path(typed.strip()).expanduser()
        if path.exists():
            replace = Choice("replace", "Replace", "y")
            confirm(pane, "Replace the file?", f"{path} exists.", replace, lambda: write(path))
        else:
            write(path)

    def write(path: Path) -> None:
        def done(rows: int) -> None:
            say(plain(f"✓ Wrote {counted(rows, 'row')} to {path}", "$success"))

        try:
            dataset = review.editor.dataset()
        except TextclfError as error:
            return failed(error)
        say(plain(f"Writing {path}…", "$accent"))
        run_in_thread(
            pane, lambda: edits.export_corrected(dataset, path, force=True), done, failed, daemon=False
        )
        return None

    def failed(error: TextclfError) -> None:
        say(plain("✗ Nothing was exported", "$error"))
        pane.workbench.show_error(error)

    stem = re.sub(r"[^\w-]+", "-", review.source.name.partition(".")[0][:40]).strip("-") or "data"
    dialog = TextDialog("Export the corrected data", f"{stem}-corrected.jsonl", NOTE, check)
    pane.app.push_screen(dialog, named)
