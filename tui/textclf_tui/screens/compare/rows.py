"""The page of rows on which the runs disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from textclf.comparing.disagreements import KINDS, Disagreement, GivenAnswer, Kind
from textclf_tui.display import percent
from textclf_tui.screens.compare.looks import RunLooks
from textclf_tui.screens.compare.page import PROMPT_HINT, WORKING, Findings, Page
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import hinted, key_hint, plain, set_titles, widest

GROUP = Binding.Group("Compare: rows")
MOST_SHOWN = 4000  # Characters of one text.


class RowsPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "ask", "Ask all", tooltip="Take the row to the shared prompt", group=GROUP),
        Binding(
            "f",
            "filter",
            "Filter",
            tooltip="List every disagreement, or the fixed or broken rows",
            group=GROUP,
        ),
    ]

    @dataclass
    class Chosen(Message):
        text: str

    def __init__(self, looks: RunLooks) -> None:
        super().__init__(looks)
        self._table, self._detail = Table(classes="panel"), Static()
        self._findings: Findings | None = None
        self._rows: Sequence[Disagreement] = []
        self._kind: Kind = "all"

    def compose(self) -> ComposeResult:
        yield self._table
        yield VerticalScroll(self._detail, id="disagreement", classes="panel")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return super().check_action(action, parameters) and (action != "ask" or bool(self._rows))

    def text_to_copy(self) -> str:
        return self._rows[self._table.cursor].text if self._rows else ""

    def on_table_highlighted(self) -> None:
        self._show_detail()

    def on_table_selected(self) -> None:
        self.action_ask()

    def action_ask(self) -> None:
        self.post_message(self.Chosen(self.text_to_copy()))

    def action_filter(self) -> None:
        self._kind = KINDS[(KINDS.index(self._kind) + 1) % len(KINDS)]
        self._table.cursor = 0
        self.show_findings(self._findings)
        self._table.move_to(0)

    def show_findings(self, findings: Findings | None) -> None:
        self._findings, pairing = findings, findings and findings.comparison.pairing
        self._runs, self._labels = (pairing.runs, pairing.sets.classes) if pairing else ([], [])
        if not findings:
            self._kind = "all"
        self._rows = rows = (
            findings.comparison.disagreements(findings.outcome, self._kind) if findings else []
        )
        name = max(widest(self._labels), 5) * (2 if pairing and pairing.sets.multilabel else 1)
        self._table.columns = [
            Column("label", min(name, 10), "left", most=min(name, 32)),
            *(
                Column(
                    run.letter, min(name + 2, 10), "left", most=min(name + 2, 34), optional=max(place - 1, 0)
                )
                for place, run in enumerate(self._runs)
            ),
            Column("text", 24, "left", most=400),
        ]
        self._table.empty = self._why_empty() if findings else WORKING
        self._table.show(len(rows), lambda row: self._cells(rows[row]))
        count = plain(
            f" · {len(rows):,} of {findings.caption}" if findings and pairing else "", "not bold $muted"
        )
        set_titles(self._table, plain(self._title()) + count, plain("surest first" if rows else ""))
        self.set_class(not rows, "-empty")
        self._show_detail()
        self.refresh_bindings()

    def _title(self) -> str:
        if self._kind == "all" or not self._runs:
            return "Disagreements"
        first, other = self._runs[0].letter, "another" if self._runs[2:] else self._runs[1].letter
        return (
            f"Fixed: {first} wrong, {other} right"
            if self._kind == "fixed"
            else f"Broken: {first} right, {other} wrong"
        )

    def _why_empty(self) -> Content:
        if not self._runs:
            return hinted("No two of these runs have rows to set side by side.", PROMPT_HINT)
        if self._kind == "all":
            return hinted("They give the same answer on every row.", PROMPT_HINT)
        return hinted("There is no such row.", key_hint("f", "list the others", "app.simulate_key('f')"))

    def _cells(self, row: Disagreement) -> list[Cell]:
        return [self.coloured(row.label, self._labels), *map(self._answer, row.answers), row.text[:400]]

    def _answer(self, answer: GivenAnswer) -> Content:
        mark = plain("✓ ", "$success") if answer.right else plain("✗ ", "$error")
        return mark + self.coloured(answer.label, self._labels)

    def _show_detail(self) -> None:
        if not self._rows:
            return
        row = self._rows[self._table.cursor]
        answers = Content("   ").join(
            self.looks.letter(run)
            + " "
            + self._answer(answer)
            + plain(f" {percent(answer.confidence)}", "$muted")
            for run, answer in zip(self._runs, row.answers, strict=True)
        )
        self._detail.update(Content("\n").join([answers, plain(row.text[:MOST_SHOWN], multiline=True)]))
        title = plain("Labelled ", "not bold $muted") + self.coloured(row.label, self._labels)
        set_titles(self.query_one("#disagreement"), title)
