"""The page of each class's F1 in every run."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from textclf.comparing.comparison import ClassLine
from textclf.comparing.wording import points
from textclf_tui.display import percent
from textclf_tui.screens.compare.looks import RunLooks
from textclf_tui.screens.compare.page import BACK_HINT, WORKING, Findings, Page
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import hinted, meter, plain, set_titles, widest


class ClassesPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "o",
            "order",
            "Order",
            tooltip="List classes by name, or where the runs differ most first",
            group=Binding.Group("Compare: classes"),
        ),
    ]

    def __init__(self, looks: RunLooks) -> None:
        super().__init__(looks)
        self._table = Table(classes="panel")
        self._findings: Findings | None = None
        self._by_name = False

    def compose(self) -> ComposeResult:
        yield self._table

    def action_order(self) -> None:
        self._by_name = not self._by_name
        self.show_findings(self._findings)
        self._table.move_to(0)

    def show_findings(self, findings: Findings | None) -> None:
        self._findings = findings
        runs = findings.comparison.runs if findings else []
        lines = findings.comparison.class_lines(findings.outcome) if findings else []
        labels = [line.label for line in lines]
        if not self._by_name:
            lines.sort(key=lambda line: -line.spread)
        name, most = max(widest(labels), 5), max((line.spread for line in lines), default=0)
        change = f"{runs[1].letter} − {runs[0].letter}" if len(runs) == 2 else "spread"
        self._table.columns = [
            Column("class", min(name, 14), "left", most=name),
            Column("rows", 7, optional=1),
            *(Column(run.letter, 6) for run in runs),
            Column(change, 6, optional=2),
            Column("", 8, "left", most=40, optional=3),
        ]
        self._table.empty = hinted("No run has scores yet.", BACK_HINT) if findings else WORKING

        def cells(line: ClassLine) -> list[Cell]:
            known = [f1 for f1 in line.f1s if f1 is not None]
            leader = runs[line.f1s.index(max(known))] if line.spread else None
            gap = known[1] - known[0] if len(known) == len(runs) == 2 else line.spread
            return [
                self.coloured(line.label, labels),
                plain(f"{line.support:,}", "$muted"),
                *(
                    plain(percent(f1), f"bold {self.looks.colour(run)}" if run is leader else "")
                    for run, f1 in zip(runs, line.f1s, strict=True)
                ),
                points(gap).removeprefix("+" * (len(runs) > 2)) if known[1:] else "",
                lambda width: (
                    self.looks.letter(leader)
                    + " "
                    + meter(line.spread / most, width - 2, self.looks.colour(leader))
                    if leader
                    else Content()
                ),
            ]

        self._table.show(len(lines), lambda row: cells(lines[row]))
        caption = plain(f" · {findings.caption}" if findings else "", "not bold $muted")
        order = "by name" if self._by_name else "largest gap first"
        set_titles(
            self._table, plain("F1 by class") + caption, plain(f"{order} · a class with few rows is noisy")
        )
