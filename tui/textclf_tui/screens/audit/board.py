"""The Audit pane's boxes, kept in step with the audit and the edits. The keys that edit are in `screen`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from textclf.phrases import clip, counted
from textclf_tui.screens.audit.auditor import Auditor
from textclf_tui.screens.audit.detail import Detail
from textclf_tui.screens.audit.lists import LISTS, ListBar
from textclf_tui.screens.audit.picker import Picker
from textclf_tui.screens.audit.search import Brought, SearchBar
from textclf_tui.screens.audit.table import WorkTable
from textclf_tui.screens.audit.wording import Wording
from textclf_tui.screens.pane import Pane
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.prose import wrapped
from textclf_tui.widgets.text import DOT, fitted, hinted, key_hint, plain, set_titles

if TYPE_CHECKING:
    from textclf.reviewing import Judgement, Review


def hint(key: str, meaning: str, pressed: str = "") -> Content:
    return key_hint(key, meaning, f"app.simulate_key({pressed or key!r})")


class StatusLine(LineView):
    """What the last key did, and what the audit is doing."""

    said = doing = Content()

    def draw(self, width: int, height: int) -> list[Content]:
        return [Content.assemble(" ", fitted(self.said, width - self.doing.cell_length - 3), " ", self.doing)]


class Board(Pane):
    FOCUS_ON_CLICK = False  # Or a click in the picker's list would close it.

    def __init__(self) -> None:
        super().__init__()
        self.table, self.detail, self.picker = WorkTable(), Detail(), Picker(self._make_room, self.focus_rows)
        self.search, self._bar, self._status = SearchBar(self.table, self._found), ListBar(), StatusLine()
        self._rows = Vertical(self.search, self.table, id="worklist", classes="panel")
        self.showing = "wrong"
        self.wording: Wording | None = None
        self._cursors: dict[str, int] = {}
        self._keys: object = None

    def compose(self) -> ComposeResult:
        self.auditor = Auditor(self, self._audit_moved, self._judged)
        yield self._bar
        yield Vertical(self.picker, self._rows, self.detail, id="board")
        yield self._status

    def on_mount(self) -> None:
        self.watch(self.workbench, "dataset", self._data_changed)

    @property
    def review(self) -> Review | None:
        return self.wording.review if self.wording else None

    @property
    def notices(self) -> list[str]:
        if not (review := self.review):
            return []
        return [*review.editor.notices, *(review.judgement.report.notices if review.judgement else ())]

    def entered(self) -> None:
        self.picker.action_close()
        self.auditor.follow()
        if self.auditor.dataset is None:
            self.renew()

    def holds_keys(self) -> bool:
        """Keys that follow a search are meant for the rows that it finds."""
        is_coming = bool(self.auditor.progress or (self.search.brought and self.workbench.is_reading))
        is_opening = is_coming and not (self.review and self.review.is_divided)
        return is_opening or (self.search.running and not self.search.field.has_focus)

    def text_to_copy(self) -> str:
        return row.text if (row := self.detail.row_text.row) else ""

    def focus_rows(self) -> None:
        if self.display:
            self.screen.set_focus(self.detail.row_text if self.has_class("-zoomed") else self.table)

    def say(self, message: Content) -> None:
        self._status.said = message
        self._status.redraw()

    def action_show_list(self, name: str) -> None:
        self._cursors[self.showing], self.showing = self.table.cursor, name
        self.picker.action_close()
        self.renew(0 if name == "edits" else self._cursors.get(name, 0))

    def bring(self, rows: Brought) -> None:
        if self.review:
            self.review.lists.pop("search", None)  # No key may reach the last search's rows meanwhile.
        self.search.clear(rows)
        self.remove_class("-zoomed")
        self.action_show_list("search")
        self.focus_rows()

    def run_again(self) -> None:
        self._cursors.clear()
        self.auditor.run_again()

    def on_table_highlighted(self) -> None:
        self._show_row()

    def renew(self, place: int | None = None) -> None:
        """Draw everything afresh, with the cursor at `place` or where it was."""
        review, name = self.review, self.showing
        self.search.display = name == "search" and review is not None
        self.table.empty = self._why_empty()
        if self.wording and name == "edits":
            self.table.show_edits(self.wording)
        else:
            pattern = self.search.pattern if name == "search" else None
            self.table.show_rows(self.wording, review.lists.get(name) if review else None, pattern)
        if place is not None:
            self.table.go_to(place)
        if review:
            self.workbench.edits = review.labelling.summary()
        self._bar.show(name, self._counts(review) if review else {})
        set_titles(self._rows, self._title(), self._footnote())
        self._status.doing = self._doing()
        self._status.redraw()
        self._show_row()

    def _make_room(self, picking: bool) -> None:
        self.detail.chances.display = not picking

    def _show_row(self) -> None:
        self.detail.show(self.wording, self.table.row, self.search.pattern if self.search.display else None)
        if (keys := self._keys_that_work()) != self._keys:  # The key bar is slow to work out.
            self._keys = keys
            self.refresh_bindings()

    def _keys_that_work(self) -> object:
        """Changes whenever they do."""
        return None

    def _data_changed(self) -> None:
        self.auditor.close()
        self._audit_moved()
        if self.display:
            self.auditor.follow()

    def _audit_moved(self) -> None:
        if (review := self.auditor.review) is not self.review:
            self.wording = Wording(review, self.workbench.label_colour) if review else None
            mostly_unlabelled = review and review.source.labelled.mean() < 0.5
            self.showing, self._cursors = "unlabelled" if mostly_unlabelled else "wrong", {}
            self.picker.action_close()
            self.say(Content())
            self.search.use(review)
            if self.search.brought:
                self.showing = "search"
        self.renew()

    def _judged(self, judgement: Judgement) -> None:
        if self.review:
            self.review.take_judgement(judgement, self.showing, self.table.in_view)
            self._cursors.update(wrong=0, unlabelled=0)

    def _found(self, place: int) -> None:
        self._cursors["search"] = place
        self.renew(place if self.showing == "search" else None)

    def _counts(self, review: Review) -> dict[str, str]:
        counts = dict.fromkeys(LISTS, "…" if self.auditor.progress else "") | {"search": ""}
        counts |= {name: f"{worklist.left:,}" for name, worklist in review.lists.items()}
        return counts | {"edits": f"{len(review.editor.edits):,}"}

    def _title(self) -> Content:
        kind, worklist = LISTS[self.showing], self.table.worklist
        about, keys = kind.about, []
        if worklist and self.showing == "wrong":
            suspects = counted(int(worklist.open.sum()), "suspect")
            about = f"about {worklist.left:,} of {suspects} {'is' if worklist.left == 1 else 'are'} wrong"
        elif worklist and self.showing == "search":
            about, keys = counted(worklist.left, "row"), [hint("L", "labels all"), hint("D", "drops all")]
        facts = [fact.stylize("not bold") for fact in (plain(about, "$foreground"), *keys) if fact]
        data = [plain(clip(self.auditor.dataset.name, 24))] if self.auditor.dataset is not None else []
        brought = self.search.brought if self.showing == "search" else None
        return DOT.join([*data, brought.title if brought else plain(kind.title), *facts])

    def _footnote(self) -> Content:
        if not (self.review and self.workbench.edits):
            return Content()
        return key_hint("t", "retrains with ", "app.train") + plain(self.workbench.edits, "$foreground")

    def _doing(self) -> Content:
        if self.auditor.progress:
            return plain(self.auditor.progress, "$accent")
        if self.auditor.error:
            return plain("✗ The audit failed ", "$error") + hint("n", "why")
        if notices := self.notices:
            return hint("n", counted(len(notices), "notice"))
        return hint("←→", "lists", "right")

    def _why_empty(self) -> Content:
        review, name, auditor = self.review, self.showing, self.auditor
        next_list = hint("→", "next list", "right")
        if auditor.dataset is None and self.workbench.is_reading:
            return plain("Reading the data…", "$muted")
        if auditor.dataset is None:
            return hinted("No data is open yet.", key_hint("1", "choose the data", "app.show_tab('data')"))
        if review and name == "search" and self.search.brought and not self.search.trouble:
            return plain(
                "Finding the rows…" if self.search.running else "None of those rows is here.", "$muted"
            )
        if review and name == "search" and name not in review.lists:
            advice = hinted("Find rows, then label or drop them all.", hint("/", "search", "slash"))
            return self.search.trouble or advice + "   " + hint("f", "filter")
        if review and (name in review.lists or name == "edits"):
            judged = name != "wrong" or len(review.labelling.labels) > 1
            return hinted(LISTS[name].empty if judged else "There are no labels to judge yet.", next_list)
        if auditor.error:
            lines = wrapped(plain(f"✗ {auditor.error}", "$error"), 60)[:3]
            return Content("\n").join([*lines, Content(), hint("r", "try again")])
        return hinted(auditor.progress, hint("/", "search meanwhile", "slash"))
