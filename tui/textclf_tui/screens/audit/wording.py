"""How labels, rows and edits are put into words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from textclf.phrases import counted
from textclf_tui.screens.data.cells import Colour, labels_cell
from textclf_tui.widgets.text import DOT, plain

if TYPE_CHECKING:
    from textclf.edits.records import Edit
    from textclf.reviewing import Review

MARKS = {
    "dropped": plain("✗", "bold $error"),
    "changed": plain("→", "bold $accent"),
    "kept": plain("✓", "bold $success"),
    "": Content(),
}


class Wording:
    def __init__(self, review: Review, colour: Colour) -> None:
        self.review, self._colour = review, colour

    def colour(self, label: str) -> str:
        return self._colour(label, self.review.labelling.labels)

    def labels(self, labels: Sequence[str] | None) -> Content:
        return labels_cell(labels, self.review.labelling.labels, self._colour)

    def change(self, before: Sequence[str] | None, after: Sequence[str]) -> Content:
        """Such as "+joy -anger". Where nothing changes, or there was nothing, the labels themselves."""
        signed = [("+", name) for name in after if before is not None and name not in before]
        signed += [("−", name) for name in before or () if name not in after]
        changes = (plain(sign + name, self.colour(name)) for sign, name in signed)
        return Content(" ").join(changes) or self.labels(after)

    def state(self, row: int) -> str:
        """A key of MARKS."""
        review = self.review
        if review.labelling.dropped[row]:
            return "dropped"
        if not review.labelling.reviewed[row]:
            return ""
        return "kept" if review.labels(row) == review.labels(row, given=True) else "changed"

    def row_title(self, row: int) -> Content:
        review, state = self.review, self.state(row)
        label = self.labels(review.labels(row, given=True))
        if state == "changed":
            label += " → " + self.labels(review.labels(row))
        facts = [plain(split, "$muted")] if (split := review.split(row)) not in ("", "unlabelled") else []
        facts += [label, *[plain(state, "$muted")] * (state in ("dropped", "kept"))]
        return DOT.join([plain(f"Row {row + 1:,}"), *(fact.stylize("not bold") for fact in facts)])

    def edit(self, edit: Edit) -> Content:
        if edit.kind == "create":
            return "New class " + self.labels([edit.name])
        if edit.kind == "rename":
            return Content.assemble("Class ", plain(edit.old), " → ", self.labels([edit.new]))
        rows = self.review.rows_of(edit, most=2)
        subject = counted(len(edit.texts), "text")
        if len(edit.texts) == 1 and len(rows):
            subject = f"Row {rows[0] + 1:,}"
            subject += f" and {counted(len(rows) - 1, 'copy', 'copies')}" if len(rows) > 1 else ""
        if edit.kind == "drop":
            return plain(f"{subject}: {'one of each kept' if edit.keep_one else 'dropped'}")
        verb = {"set": "labelled", "add": "added", "remove": "removed"}[edit.how]
        if len(edit.texts) == len(rows) == 1 and self.review.labels(rows[0], given=True) == edit.labels:
            verb = "kept as" if edit.how == "set" else verb
        return plain(f"{subject}: {verb} ") + self.labels(edit.labels)
