"""The first page: the scores, whether they differ by more than noise, and the settings that differ."""

from collections.abc import Mapping
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from textclf.comparing import Run, wording
from textclf.comparing.comparison import Standing
from textclf.comparing.curves import MEASURES, Curves, Measure, axis_end
from textclf.comparing.differences import Difference
from textclf_tui.display import MISSING, duration, percent
from textclf_tui.screens.compare.looks import RunLooks
from textclf_tui.screens.compare.overlay import overlay, readings
from textclf_tui.screens.compare.page import BACK_HINT, WORKING, Findings, Page
from textclf_tui.widgets.chart import Chart
from textclf_tui.widgets.run_text import state_badge
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import key_hint, plain, set_titles, widest

TREND: Measure = "validation_macro_f1"
TREND_WIDTH = 60


class SummaryPage(Page):
    def __init__(self, looks: RunLooks) -> None:
        super().__init__(looks)
        self._scores = Table(id="standings", classes="panel", empty=WORKING)
        self._settings = Table(id="differences", classes="panel")
        self._trend = Chart(empty="No epoch has ended yet", id="f1-curves", classes="panel")
        self._trend.border_title, self._trend.border_subtitle = MEASURES[TREND], "epoch"
        self._words = Static()
        self._text = Content()

    def compose(self) -> ComposeResult:
        with Container(id="findings"):
            yield self._scores
            with VerticalScroll(id="significance", classes="panel") as box:
                box.border_title = "More than noise?"
                yield self._words
        with Container(id="causes"):
            yield self._settings
            yield self._trend

    def entered(self) -> None:
        self.screen.set_focus(self.query_one("#significance"))

    def text_to_copy(self) -> str:
        return self._text.plain

    def show_runs(self, curves: Mapping[Run, Curves]) -> None:
        lines, limits = self.looks.lines(curves, TREND, "epoch"), (0, axis_end(curves.values(), "epoch"))
        self._trend.legend = readings(lines, TREND)
        self._trend.show_plot(overlay(lines, TREND, "epoch", limits, TREND_WIDTH))

    def show_findings(self, findings: Findings | None) -> None:
        self._text = _verdicts(findings) if findings else WORKING
        self._words.update(self._text)
        self._show_scores(findings)
        self._show_settings(findings)

    def _show_scores(self, findings: Findings | None) -> None:
        standings = findings.comparison.standings(findings.outcome) if findings else []
        name = widest(each.run.name for each in standings) + 2
        self._scores.columns = [
            Column("", min(name, 20), "left", most=name),
            Column("state", widest(each.run.view.state for each in standings) + 2, "left", optional=2),
            Column("accuracy", 9),
            Column("macro-F1", 9),
            Column("own accuracy", 12, optional=1),
            Column("time", 7, optional=3),
        ]
        paired = [each for each in standings if each.paired]
        best = [
            max((getattr(each, score) for each in paired), default=None) for score in ("accuracy", "macro_f1")
        ]

        def cells(standing: Standing) -> list[Cell]:
            view, own = standing.run.view, findings and standing.run.scores(findings.comparison.split)
            mark = "*" if paired and standing.rows and not standing.paired else " "
            return [
                partial(self.looks.named_among, standing.run, [each.run for each in standings]),
                state_badge(view.state),
                *(
                    plain(percent(score) + mark, "bold" if standing.paired and score == top else "")
                    for score, top in zip((standing.accuracy, standing.macro_f1), best, strict=True)
                ),
                plain(percent(own.accuracy if own else None), "$muted"),
                plain(duration(view.seconds), "$muted"),
            ]

        self._scores.show(len(standings), lambda row: cells(standings[row]))
        title = plain("Scores") + plain(f" · {findings.caption}" if findings else "", "not bold $muted")
        apart = paired and any(each.rows and not each.paired for each in standings)
        set_titles(self._scores, title, plain("* on its own rows" if apart else ""))

    def _show_settings(self, findings: Findings | None) -> None:
        runs, differences = (
            (findings.comparison.runs, findings.comparison.differences) if findings else ([], [])
        )
        name = max(widest(each.name for each in differences), 7)
        self._settings.columns = [Column("", name, "left")]
        for place, run in enumerate(runs):
            width = max(widest(each.values[place] or "" for each in differences), 1)
            self._settings.columns += [Column(run.letter, min(width, 5), "left", most=width + 2)]
        self._settings.empty = (
            plain("Their data and settings are the same.", "$muted") if findings else WORKING
        )

        def cells(difference: Difference) -> list[Cell]:
            values = zip(runs, difference.values, strict=True)
            return [
                difference.name,
                *(
                    plain(value, self.looks.colour(run)) if value else plain(MISSING, "$muted")
                    for run, value in values
                ),
            ]

        self._settings.show(len(differences), lambda row: cells(differences[row]))
        count = plain(f" · {len(differences)}" if differences else "", "not bold $muted")
        set_titles(self._settings, plain("Settings that differ") + count)


def _verdicts(findings: Findings) -> Content:
    comparison, outcome = findings.comparison, findings.outcome
    lines = [] if outcome else [plain("No test can be made.", "bold $warning")]
    for test in outcome.tests if outcome else ():
        clear = test.accuracy.significant or test.macro_f1.significant
        lines.append(plain(wording.verdict(test), "bold $primary" if clear else "bold"))
        lines += [
            plain(f"  {name:8}  ", "$muted") + plain(text) for name, text in wording.figures(test).items()
        ]
    cautions = wording.cautions(outcome) if outcome else []
    lines += [plain(f"! {notice}", "$warning") for notice in (*cautions, *comparison.notices)]
    if others := [each for each in comparison.outcomes if each is not outcome]:
        hint = (
            f"score on {wording.scored_on(others[0], comparison.split)}"
            if len(others) == 1
            else "score on the unchanged rows, or on other labels"
        )
        lines.append(key_hint("l", hint, "app.simulate_key('l')"))
    if outcome and outcome.tests:
        lines.append(plain(wording.noise_note(outcome, comparison.split), "$muted"))
    return Content("\n").join(lines if outcome else [*lines, BACK_HINT])
