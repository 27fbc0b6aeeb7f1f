"""The Audit pane's keys. Each edit is saved before it shows, and then the cursor moves on."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar, cast

from textual.binding import Binding, BindingType
from textual.content import Content

from textclf.errors import TextclfError
from textclf.phrases import clip, counted
from textclf_tui.screens.audit import questions
from textclf_tui.screens.audit.board import Board, hint
from textclf_tui.screens.audit.exporting import export
from textclf_tui.screens.audit.lists import LISTS
from textclf_tui.screens.audit.wording import Wording
from textclf_tui.screens.dialogs import Choice, ErrorDialog, confirm
from textclf_tui.widgets.text import DOT, plain

if TYPE_CHECKING:
    from textclf.reviewing import Review, Worklist
    from textclf.reviewing.worklists import GroupList

COPIES = ("duplicates", "near", "overlap")


class AuditScreen(Board):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "accept", "Accept", tooltip="Give the row the suggested label"),
        Binding("enter", "keep", "Keep", tooltip="Keep the row's label, and give it to its copies"),
        Binding("enter", "skip", "Skip", tooltip="Pass over an unlabelled row, or a group of copies"),
        Binding("l", "label", "Label", tooltip="Pick a label for the row, or type a new one"),
        Binding("d", "drop", "Drop", tooltip="Drop the row and its copies"),
        Binding(
            "d", "keep_one", "Keep one", tooltip="Of copies, keep this one; of overlap, the later splits'"
        ),
        Binding("d", "take_back", "Take back", tooltip="In Edits, undo the selected edit alone"),
        Binding("u", "undo", "Undo", tooltip="Undo the last edit"),
        Binding("L", "label_all", "Label all", tooltip="Label every row of the search"),
        Binding("D", "drop_all", "Drop all", tooltip="Drop every row of the search"),
        Binding("D", "keep_one_of_all", "All groups", tooltip="Keep one of every group of copies"),
        Binding("s", "second", "Second", tooltip="Give the row the second likeliest class"),
        Binding("slash", "search", "Search", tooltip="Search the texts as you type"),
        Binding("c", "classes", "Classes", tooltip="Create, rename or merge classes"),
        Binding("e", "export", "Export", tooltip="Write the corrected data to a new file"),
        Binding("r", "run_again", "Audit again", tooltip="Audit the data again, with the edits"),
        Binding("z", "zoom", "Zoom", tooltip="Give the row's text the whole pane, or give it back"),
        Binding("right,right_square_bracket", "turn(1)", "Next list", show=False, tooltip="Next list"),
        Binding("left,left_square_bracket", "turn(-1)", "Previous list", show=False, tooltip="Previous list"),
        Binding("f", "filter", "Filter", show=False, tooltip="Search only one class or split"),
        Binding("n", "notices", "Notices", show=False, tooltip="Show the audit's notices"),
        Binding("escape", "back", "Back", tooltip="Leave the zoom, or clear the search"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._made_at: dict[str, tuple[str, int]] = {}  # By an edit's id: the list, and the row in it.

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        review, name, row = self.review, self.showing, self.table.row
        if review is None or self.picker.question:
            return action == "show_list" or (action == "run_again" and self.auditor.error is not None)
        listed = self.table.worklist is not None and not (name == "search" and self.search.running)
        on_row = listed and row is not None
        passes = name in COPIES or row is None or not review.labelling.labelled[row]
        return {
            "accept": on_row and name not in COPIES,
            "second": on_row and name not in COPIES and not review.labelling.multilabel,
            "label": listed and self.table.count > 0,
            "keep": on_row and not passes,
            "skip": on_row and passes,
            "drop": on_row and name not in COPIES,
            "keep_one": on_row and name in COPIES,
            "take_back": self.table.edit is not None,
            "undo": bool(review.editor.edits),
            "label_all": listed and name == "search",
            "drop_all": listed and name == "search" and self.table.count > 0,
            "keep_one_of_all": name in COPIES and self.table.count > 0,
            "notices": bool(self.notices or self.auditor.error),
            "back": self.has_class("-zoomed") or self.search.field.has_focus or name == "search",
        }.get(action, True)

    def action_accept(self) -> None:
        opinion = self._review.opinion(self._row)
        self._label_row(opinion.suggested if opinion else None)

    def action_second(self) -> None:
        opinion = self._review.opinion(self._row)
        others = [name for name, _ in opinion.likeliest if name not in opinion.suggested] if opinion else []
        self._label_row(others[:1] or None)

    def action_keep(self) -> None:
        self._label_row(self._review.labels(self._row))

    def action_skip(self) -> None:
        self.renew(self._worklist.after(self.table.cursor))

    def action_label(self) -> None:
        if self.table.row is not None and self._row_is_there():
            rows = self._worklist.rows[self.table.cursor :][:1]
            self.picker.ask(questions.labels_for(self._wording, rows, self._make_and_move_on))
        else:
            self.picker.ask(questions.NOTHING_TO_LABEL)

    def action_drop(self) -> None:
        if self._row_is_there():
            self._make_and_move_on(partial(self._review.drop, [self._row]))

    def action_keep_one(self) -> None:
        groups, place = cast("GroupList", self._worklist), self.table.cursor
        if self._row_is_there() and self._make(partial(self._review.keep_one, groups, place)):
            self.renew(groups.after(place))

    def action_label_all(self) -> None:
        if self.table.worklist and len(rows := self._worklist.rows[self._worklist.open]):
            self.picker.ask(questions.labels_for(self._wording, rows, self._make))
        else:
            self.picker.ask(questions.NOTHING_TO_LABEL)

    def action_drop_all(self) -> None:
        review, rows = self._review, self._worklist.rows[self._worklist.open]
        question = f"{counted(len(rows), 'row')} found, {review.held_out(rows):,} in validation or test."
        if len(rows):
            self._confirm("Drop them all?", question, "Drop", partial(review.drop, rows))

    def action_keep_one_of_all(self) -> None:
        groups = cast("GroupList", self._worklist)
        kept = "its later splits' rows" if self.showing == "overlap" else "one row, so test rows may go too"
        question = f"{counted(groups.left, 'group')} left. Each keeps {kept}."
        if groups.left:
            self._confirm("Drop the spare copies?", question, "Drop", partial(self._review.keep_one, groups))

    def action_undo(self) -> None:
        edit = self._review.editor.edits[-1]
        said = self._wording.edit(edit)
        if self._make(self._review.undo, plain("Undid: ", "$accent") + said) and edit.id in self._made_at:
            name, row = self._made_at.pop(edit.id)
            worklist = self._review.lists.get(name)
            if worklist and self.showing != "edits" and (place := worklist.place_of(row)) is not None:
                self.action_show_list(name)
                self.renew(place)

    def action_take_back(self) -> None:
        if edit := self.table.edit:
            said = plain("Undid: ", "$accent") + self._wording.edit(edit)
            self._make(partial(self._review.take_back, edit), said)

    def action_classes(self) -> None:
        review, wording = self._review, self._wording

        def chosen(name: str) -> None:
            if review.labelling.place_of(name) is None:
                self._make(partial(review.create_class, name))
            else:
                self.picker.ask(questions.new_name(wording, name, partial(renamed, name)))

        def renamed(old: str, new: str) -> None:
            rename = partial(review.rename_class, old, new)
            if review.labelling.place_of(new) not in (None, review.labelling.place_of(old)):
                question = f"Every row of {clip(old)} becomes {clip(new)}."
                self._confirm("Merge the classes?", question, "Merge", rename)
            elif new != old:
                self._make(rename)

        self.picker.ask(questions.which_class(wording, chosen))

    def action_export(self) -> None:
        export(self, self._review, self.say)

    def action_run_again(self) -> None:
        self.run_again()

    def action_turn(self, step: int) -> None:
        names = list(LISTS)
        self.action_show_list(names[(names.index(self.showing) + step) % len(names)])

    def action_search(self) -> None:
        self._show_search()
        self.screen.set_focus(self.search.field)
        self.search.field.select_all()

    def action_filter(self) -> None:
        self._show_search()
        self.search.action_filter()

    def action_back(self) -> None:
        if self.has_class("-zoomed"):
            self.action_zoom()
        else:
            self.search.clear()
            self.focus_rows()

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")
        self.focus_rows()

    def action_notices(self) -> None:
        self.app.push_screen(
            ErrorDialog(self.auditor.error or TextclfError("Notices", "\n\n".join(self.notices)))
        )

    def on_table_selected(self) -> None:
        """Not an edit, which a double click would make by accident."""
        self.action_zoom()

    @property
    def _wording(self) -> Wording:
        return cast("Wording", self.wording)

    @property
    def _review(self) -> Review:
        return self._wording.review

    @property
    def _worklist(self) -> Worklist:
        return cast("Worklist", self.table.worklist)

    @property
    def _row(self) -> int:
        return cast("int", self.table.row)

    def _keys_that_work(self) -> object:
        return [self.check_action(binding.action, ()) for _, binding in self._bindings]

    def _show_search(self) -> None:
        self.remove_class("-zoomed")
        self.action_show_list("search")

    def _row_is_there(self) -> bool:
        if dropped := self._review.labelling.dropped[self._row]:
            self.say(plain("This row is dropped. Take that back in Edits first.", "$warning"))
        return not dropped

    def _label_row(self, labels: list[str] | None) -> None:
        if labels is None:
            self.say(plain("There is no suggestion for this row.  ", "$warning") + hint("l", "picks a label"))
        elif self._row_is_there():
            self._make_and_move_on(partial(self._review.label, [self._row], labels))

    def _confirm(self, heading: str, question: str, verb: str, change: Callable[[], object]) -> None:
        confirm(
            self, heading, f"{question} u undoes it.", Choice("yes", verb, "y"), lambda: self._make(change)
        )

    def _make_and_move_on(self, change: Callable[[], object]) -> None:
        if self._make(change, redraw=False):
            self.renew(self._worklist.next_open(self.table.cursor))

    def _make(
        self, change: Callable[[], object], said: Content | None = None, *, redraw: bool = True
    ) -> bool:
        edits, row = self._review.editor.edits, self.table.row
        before = len(edits)
        try:
            change()
        except (TextclfError, OSError) as error:
            if isinstance(error, OSError):
                cause = str(TextclfError.wrap(error))
                error = TextclfError("The edit was not saved", cause, "Edits are kept beside the sessions.")
            self.say(plain(f"✗ {error.title}", "$error"))
            self.renew()
            self.workbench.show_error(error)
            return False
        if len(edits) > before:
            said = DOT.join([self._wording.edit(edits[-1]), hint("u", "undoes")])
            if row is not None:
                self._made_at[edits[-1].id] = self.showing, row
        self.say(said or Content())
        self.auditor.refresh_soon()
        if redraw:
            self.renew()
        return True
