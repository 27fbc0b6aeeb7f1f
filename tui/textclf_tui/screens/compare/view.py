"""The comparison of some sessions: it follows their logs, and hands what it finds to its pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content
from textual.message import Message

from textclf.comparing import Comparison, Lineup, Run
from textclf.comparing.comparison import compare_runs
from textclf.comparing.curves import Curves, read_curves
from textclf.comparing.pairing import LabelChoice
from textclf.errors import TextclfError
from textclf.sessions import Session
from textclf_tui import runs as app_runs
from textclf_tui.jobs import LatestJob
from textclf_tui.screens.compare.asking import PromptPage
from textclf_tui.screens.compare.classes import ClassesPage
from textclf_tui.screens.compare.curves import CurvesPage
from textclf_tui.screens.compare.looks import RunLooks
from textclf_tui.screens.compare.page import Findings, Page, keys_of
from textclf_tui.screens.compare.rows import RowsPage
from textclf_tui.screens.compare.summary import SummaryPage
from textclf_tui.widgets.frame import is_typing
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import clickable, fitted, plain

_key = keys_of("Compare")


class PageBar(LineView):
    """The pages, and which letter and colour stand for which run."""

    def __init__(self, pages: Sequence[str], looks: RunLooks) -> None:
        super().__init__()
        self._pages, self._looks_of_runs = pages, looks
        self.page = ""
        self.runs: Sequence[Run] = []

    def draw(self, width: int, height: int) -> list[Content]:
        chips = Content().join(
            clickable(
                plain(f" {page.title()} ", "bold reverse $secondary" if page == self.page else "$secondary"),
                f"pick({page!r})",
            )
            for page in self._pages
        )
        chips += clickable(plain("]", "bold $accent"), "app.simulate_key('right_square_bracket')")
        room = width - chips.cell_length - 2
        legend = self._looks_of_runs.legend(self.runs, room) if self.runs else Content()
        return [chips + fitted(legend, room, "right")]

    def action_pick(self, page: str) -> None:
        self.query_ancestor(CompareView).action_page(page)


class CompareView(Container):
    BINDINGS: ClassVar[list[BindingType]] = [
        _key("right_square_bracket", "turn(1)", "Page", "Go to the next page of the comparison"),
        _key(
            "left_square_bracket", "turn(-1)", "Previous", "Go to the previous page of the comparison", False
        ),
        _key("escape", "back", "Back", "Leave the prompt, or go back to the list of sessions"),
        _key(
            "l", "labels", "Labels", "Score on the original labels, the unchanged rows or the edited labels"
        ),
        _key("b", "baseline", "Baseline", "Make the next run the one that the others are measured against"),
        _key("r", "page('rows')", "Rows", "List the rows on which the runs disagree", False),
        _key("p", "page('prompt')", "Prompt", "Put one text to all the runs"),
    ]

    @dataclass
    class Closed(Message):
        error: TextclfError | None = None

    def __init__(self) -> None:
        super().__init__()
        self._looks = looks = RunLooks()
        self._prompt = PromptPage(looks)
        self._pages: dict[str, Page] = {
            "summary": SummaryPage(looks),
            "curves": CurvesPage(looks),
            "classes": ClassesPage(looks),
            "rows": RowsPage(looks),
            "prompt": self._prompt,
        }
        self._bar = PageBar(list(self._pages), looks)
        self._reading, self._judging = LatestJob(self), LatestJob(self)
        self._lineup: Lineup | None = None
        self._curves_of: dict[Run, Curves] = {}
        self._comparison: Comparison | None = None
        self._judged: object = None  # What the comparison in view, or under way, was made from.
        self._labels: LabelChoice | None = None
        self._baseline = 0

    def compose(self) -> ComposeResult:
        yield self._bar
        yield from self._pages.values()

    def on_mount(self) -> None:
        self.set_interval(app_runs.LIVE_SECONDS, self._follow)

    def open(self, sessions: Sequence[Session]) -> None:
        self._forget()
        self.action_page("summary")
        self._read(None, sessions)

    def entered(self) -> None:
        self._pages[self._bar.page].entered()

    def text_to_copy(self) -> str:
        return self._pages[self._bar.page].text_to_copy() or self._pages["summary"].text_to_copy()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        scored = self._bar.page not in ("curves", "prompt") and self._comparison
        if action == "labels":
            return bool(self.display and scored and scored.outcomes[1:])
        return bool(self.display and (scored or action != "baseline"))

    def on_rows_page_chosen(self, event: RowsPage.Chosen) -> None:
        self._prompt.prompt.put(event.text)
        self.action_page("prompt")

    def action_page(self, name: str) -> None:
        self._bar.page = name
        self._bar.redraw()
        for each, page in self._pages.items():
            page.display = each == name
        self.entered()

    def action_turn(self, direction: int) -> None:
        names = list(self._pages)
        self.action_page(names[(names.index(self._bar.page) + direction) % len(names)])

    def action_back(self) -> None:
        if is_typing(self.screen.focused):
            self._prompt.leave_prompt()
        else:
            self._close()

    def action_labels(self) -> None:
        choices = [outcome.labels for outcome in self._comparison.outcomes] if self._comparison else []
        place = choices.index(self._labels) if self._labels in choices else 0
        self._labels = choices[(place + 1) % len(choices)]
        self._show_comparison(self._comparison)

    def action_baseline(self) -> None:
        self._baseline = (self._baseline + 1) % len(self._curves_of)
        self._judging.cancel()
        self._judge()

    def _close(self, error: TextclfError | None = None) -> None:
        self._forget()
        self.post_message(self.Closed(error))

    def _forget(self) -> None:
        self._reading.cancel()
        self._judging.cancel()
        self._lineup, self._judged, self._labels, self._baseline = None, None, None, 0
        self._show_runs({})
        self._show_comparison(None)

    def _follow(self) -> None:
        if self._lineup and not self._reading.running and all(node.display for node in self.ancestors):
            self._read(self._lineup, ())

    def _read(self, lineup: Lineup | None, sessions: Sequence[Session]) -> None:
        known = self._curves_of

        def work(_: object) -> tuple[Lineup, dict[Run, Curves]]:
            current = lineup or Lineup(sessions)
            current.refresh()
            return current, {run: known.get(run) or read_curves(run) for run in current.runs}

        def done(result: tuple[Lineup, dict[Run, Curves]]) -> None:
            self._lineup, curves = result
            if list(curves) != list(known):
                self._show_runs(curves)
            self._judge()

        self._reading.start(work, done, self._close)

    def _show_runs(self, curves: dict[Run, Curves]) -> None:
        self._curves_of, self._bar.runs = curves, list(curves)
        self._bar.redraw()
        for page in self._pages.values():
            page.show_runs(curves)

    def _judge(self) -> None:
        """Rows are read again only when a run has new ones, which for a live one is at a better epoch."""
        runs = list(self._curves_of)
        runs = runs[self._baseline :] + runs[: self._baseline]
        views = [run.view for run in runs]
        subject = (
            self._baseline,
            [(v.state, bool(v.started), v.best and v.best.time, bool(v.test)) for v in views],
        )
        if subject != self._judged and not self._judging.running:
            self._judged = subject
            self._judging.start(
                lambda cancelled: compare_runs(runs, cancelled), self._show_comparison, self._close
            )

    def _show_comparison(self, comparison: Comparison | None) -> None:
        self._comparison, findings = comparison, None
        if comparison:
            chosen = sorted(comparison.outcomes, key=lambda outcome: outcome.labels != self._labels)
            findings = Findings(comparison, chosen[0] if chosen else None)
        for page in self._pages.values():
            page.show_findings(findings)
        self.refresh_bindings()
