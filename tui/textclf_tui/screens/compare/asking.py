"""The page with one prompt that every run answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Grid, VerticalScroll
from textual.content import Content

from textclf.comparing import Comparison, Run
from textclf.comparing.curves import Curves
from textclf.errors import TextclfError
from textclf_tui.screens.compare.looks import RunLooks
from textclf_tui.screens.compare.page import Findings, Page
from textclf_tui.screens.predict.prompt import PromptBox
from textclf_tui.threads import run_in_thread
from textclf_tui.widgets.bars import Bar, Bars
from textclf_tui.widgets.labels import answer_bars
from textclf_tui.widgets.text import plain, set_titles

if TYPE_CHECKING:
    from textclf.comparing import Panel, Reply

LEAST_BOX_WIDTH = 34
NOTHING_ASKED = "Type above to see each label's probability."


class SharedPrompt(PromptBox):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """No one session's history is the place for a text that was put to several."""
        return action != "keep" and super().check_action(action, parameters)


class ReplyBox(Bars):
    message = Content()  # Above the bars.

    def draw(self, width: int, height: int) -> list[Content]:
        lines = self.message.wrap(width) if self.message else []
        return [*lines, *super().draw(width, height - len(lines))]


class PromptPage(Page):
    def __init__(self, looks: RunLooks) -> None:
        super().__init__(looks)
        self.prompt, self._grid = SharedPrompt(), Grid(id="replies")
        self.prompt.placeholder = "Type a text. Every run answers as you go."
        self._boxes: list[ReplyBox] = []
        self._runs: Sequence[Run] = []
        self._replies: list[Reply] = []
        self._panel: Panel | None = None
        self._comparison: Comparison | None = None
        self._busy = self._stale = False

    def compose(self) -> ComposeResult:
        yield self.prompt
        yield VerticalScroll(self._grid)

    def entered(self) -> None:
        super().entered()
        self._ask()

    def leave_prompt(self) -> None:
        self.screen.set_focus(self.query_one(VerticalScroll))

    def text_to_copy(self) -> str:
        return "\n".join(reply.model_dump_json(exclude_none=True) for reply in self._replies)

    def on_resize(self) -> None:
        across = max(min(self.size.width // LEAST_BOX_WIDTH, len(self._boxes)), 1)
        down = max(-(-len(self._boxes) // across), 1)
        self._grid.styles.grid_size_columns = max(-(-len(self._boxes) // down), 1)
        self._grid.styles.min_height = 5 * down

    def on_text_area_changed(self) -> None:
        self._ask()

    def show_findings(self, findings: Findings | None) -> None:
        self._comparison = findings.comparison if findings else None
        self._show_agreement()

    def show_runs(self, curves: Mapping[Run, Curves]) -> None:
        """With no runs, it lets go of their models."""
        before, runs = self._runs, list(curves)
        self._runs = runs
        if [run.session for run in runs] != [run.session for run in before]:
            self._panel, self._replies = None, []
            self._grid.remove_children()
            self._boxes = [ReplyBox(classes="panel") for _ in runs]
            for box, run in zip(self._boxes, runs, strict=True):
                box.message = plain("Loading the model…", "$muted")
                box.border_title = self.looks.named(run)
            self._grid.mount_all(self._boxes)
            self.on_resize()
        elif [(run.view.best, run.view.state) for run in runs] == [
            (r.view.best, r.view.state) for r in before
        ]:
            return
        self._ask()

    def _ask(self) -> None:
        """One text at a time, on one core, and then only the newest. An empty one loads the models."""
        self._stale = self._busy
        if self._busy or not (self._runs and self.display):
            return
        runs, text, panel = self._runs, self.prompt.question, self._panel

        def work() -> tuple[Panel, list[Reply]]:
            from textclf.comparing import Panel

            asked = panel or Panel(threads=1)
            return asked, asked.ask(runs, text)

        def done(result: tuple[Panel, list[Reply]] | TextclfError) -> None:
            self._busy = False
            if [run.session for run in runs] == [run.session for run in self._runs]:
                if isinstance(result, TextclfError):
                    for box in self._boxes:
                        self._show(box, plain(f"✗ {result}", "$error"))
                else:
                    self._panel = result[0]
                    self._show_replies(result[1], bool(text.strip()))
            if self._stale:
                self._ask()

        self._busy = True
        run_in_thread(self, work, done, done, daemon=False)

    def _show_replies(self, replies: list[Reply], asked: bool) -> None:
        self._replies = replies if asked else []
        self._show_agreement()
        for box, reply in zip(self._boxes, replies, strict=True):
            if not (prediction := reply.prediction):
                self._show(box, plain(f"✗ {reply.problem}", "$warning"))
            elif not asked:
                self._show(box, plain(NOTHING_ASKED, "$muted"))
            else:
                label, names = prediction.label, list(prediction.probabilities)
                bars = answer_bars(prediction, partial(self.workbench.label_colour, labels=names), {})
                warning = plain(
                    f"\n! {prediction.warning}" if prediction.warning else "", "$warning", multiline=True
                )
                self._show(box, self.coloured(label, names).stylize("bold") + warning, bars)

    def _show_agreement(self) -> None:
        answers = [
            self._comparison.common_labels(reply.session, reply.prediction.label)
            for reply in self._replies
            if reply.prediction and self._comparison
        ]
        agreed = len(set(answers)) == 1
        verdict = plain("= they agree", "$success") if agreed else plain("≠ they disagree", "$warning")
        set_titles(self.prompt, plain("Prompt"), verdict if answers[1:] else Content())

    def _show(self, box: ReplyBox, message: Content, bars: Sequence[Bar] = ()) -> None:
        box.message = message
        box.show(bars)
