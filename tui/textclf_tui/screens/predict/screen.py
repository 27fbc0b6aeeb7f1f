"""The Predict pane: a prompt that the open run answers and explains as it is typed, and a view beside it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget

from textclf import explaining
from textclf.errors import TextclfError
from textclf.sessions.events import Prompt
from textclf_tui.display import shown
from textclf_tui.jobs import Cancelled, LatestJob
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.predict.answer import AnswerPanel, LabelBars
from textclf_tui.screens.predict.answering import Answer, Answerer, Question
from textclf_tui.screens.predict.history import HistoryView
from textclf_tui.screens.predict.marks import legend, marks_of, summary, trimmed
from textclf_tui.screens.predict.nearest import NearestView
from textclf_tui.screens.predict.prompt import PromptBox
from textclf_tui.screens.predict.text_map import MapView
from textclf_tui.screens.predict.view import END_REPLAY, IN_REPLAY, LOADING, View
from textclf_tui.screens.predict.words import WordsView
from textclf_tui.screens.run_pane import RunPane, waiting_for_epoch
from textclf_tui.widgets.text import DOT, clickable, plain, set_titles
from textclf_tui.wording.reasons import thresholds_of, unread_note

if TYPE_CHECKING:
    from textclf.explaining import Explanation

SETTLE_SECONDS = 0.12  # After an answer. While keys come faster, the model does nothing but answer.
SLOW_SECONDS = 0.5  # An explanation that takes longer says that it is coming.


class PredictScreen(RunPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", "Edit", tooltip="Go to the prompt, taking any picked text along"),
        Binding(
            "ctrl+o,right_square_bracket",
            "turn(1)",
            "View",
            tooltip="Next of History, Words, Nearest and Map",
        ),
        Binding("left_square_bracket", "turn(-1)", "Previous view", tooltip="Previous view", show=False),
        Binding("ctrl+n", "next_label", "Label", tooltip="Explain the next label"),
        Binding(
            "ctrl+r", "toggle_attention", "Attention", tooltip="Colour the words by attention, or by push"
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.prompt, self.answer = PromptBox(), AnswerPanel()
        self._history, self._words = HistoryView(self._colour), WordsView(self._colour)
        self.views = [self._history, self._words, NearestView(self._colour), MapView(self._colour)]
        self.view: View = self._history
        self._answerer = Answerer(self, self._answered, self._failed)
        self._explainer = LatestJob.for_a_model(self)
        self._settling: Timer | None = None
        self._run: OpenRun | None = None
        self._asked: object = None  # The run and checkpoint that the answer in view came from.
        self._unsaved: list[Prompt] = []  # Kept in a session that cannot be written to.
        self._last_failure = ""
        self._latest: Answer | None = None
        self._label: str | None = None  # The one to explain, if not the answer.
        self._is_retrying = False  # The prompt holds a row, which chose that label.
        self._by_attention = False
        self.explanation: Explanation | None = None

    def compose(self) -> ComposeResult:
        yield self.placeholder
        with Container(classes="content"):
            yield Vertical(self.prompt, self.answer, id="asking")
            yield from self.views

    def on_mount(self) -> None:
        for view in self.views:
            view.border_title = self._tabs(view)
            view.display = view is self.view
        self.watch(self.prompt, "virtual_size", self._fit_prompt, init=False)

    def on_resize(self) -> None:
        self.call_after_refresh(self._fit_prompt)

    @property
    def history(self) -> list[Prompt]:
        """Newest first."""
        return self._history.prompts

    def show_run(self, run: OpenRun | None) -> None:
        if run is not self._run:
            self._run, self._unsaved, self._last_failure, self._history.prompts = run, [], "", []
            self.prompt.true_labels = None
            self._forget_model(LOADING)
        if not (run and run.view.best):
            self._asked = None
            self.show_instead(waiting_for_epoch(run))
            return
        self._history.show(run, self._unsaved)
        self.call_after_refresh(self._fit_prompt)
        self.prompt.can_focus = not run.replay
        self.show_instead(None)
        # The checkpoint changes with a better epoch, and may change once more as the run ends.
        subject = (run, self.history[:1] if run.replay else (run.view.best.epoch, run.view.state))
        if subject != self._asked:
            was_replay, self._asked = self.prompt.read_only, subject
            self.prompt.read_only = bool(run.replay)
            if run.replay or was_replay:
                self._forget_model(IN_REPLAY if run.replay else LOADING)
            if run.replay:
                self._show_recorded()
            else:
                if not self.answer.prompt:
                    self._show_message(LOADING)
                self._ask()
            if was_replay != self.prompt.read_only:
                self.entered()

    def try_text(self, text: str, true: Sequence[str], about: str | None) -> None:
        self._is_retrying = bool(true or about)
        self._label = about if about in self._labels else None  # The model may never have seen it.
        self.prompt.put(text, true if self._is_retrying else None)

    def came_into_view(self) -> None:
        self._ask()  # Thresholds may have been saved meanwhile.

    def went_out_of_view(self) -> None:
        self.view.leave()

    def text_to_copy(self) -> str:
        if self.view.has_focus_within and self.view is not self._history and self.view.picked:
            return self.view.picked
        prompt = (self._history.has_focus_within and self._history.current) or self.answer.prompt
        if not prompt:
            return ""
        record = prompt.model_dump(include={"text", "prediction"}, exclude_defaults=True)
        if self.view is self._words and self.explanation and self.explanation.text == prompt.text:
            record |= self.explanation.record()
        return json.dumps(record, ensure_ascii=False, separators=(",", ":"))

    def on_text_area_changed(self) -> None:
        if self._is_retrying and self.prompt.true_labels is None:
            self._is_retrying, self._label = False, None
        self._pause()
        self._ask()

    def on_prompt_box_kept(self, event: PromptBox.Kept) -> None:
        self._ask(kept=event.text)

    def on_label_bars_chosen(self, event: LabelBars.Chosen) -> None:
        self._label = event.label
        self._explain()

    def on_table_highlighted(self) -> None:
        if self.prompt.read_only:
            self._show_recorded()

    def on_table_selected(self) -> None:
        if self.check_action("edit", ()):
            self.action_edit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "edit":
            return not (self.prompt.read_only or self.has_class("-waiting"))
        if action == "turn":
            return not self.has_class("-waiting")
        if action == "next_label":
            return self.answer.bars.cursor is not None
        if action == "toggle_attention":
            return bool(self.explanation and self.explanation.has_attention)
        return super().check_action(action, parameters)

    def action_edit(self) -> None:
        if self.view.has_focus_within and (text := self.view.picked) is not None:
            self.prompt.put(text)
        self.prompt.focus()

    def action_turn(self, step: int) -> None:
        before = self.view
        if (view := self.views[(self.views.index(before) + step) % len(self.views)]) is before:
            return
        # On a small screen the map hides the answer's bars, and keys would be lost with their focus.
        takes_focus = before.has_focus_within or (isinstance(view, MapView) and self.answer.has_focus_within)
        self.view = view
        before.leave()
        before.display, view.display = False, True
        self.set_class(isinstance(view, MapView), "-mapping")
        self.set_class(view is not self._history, "-looking")
        if takes_focus:
            next(child for child in view.children if child.can_focus).focus()
        self.call_after_refresh(self._fit_prompt)
        self._update_view()

    def action_next_label(self) -> None:
        self.answer.bars.action_step(1)

    def action_toggle_attention(self) -> None:
        self._by_attention = not self._by_attention
        self._show_explanation(self.explanation)

    def _fit_prompt(self) -> None:
        """A long text gets the rows that the history does not use, then those that the answer does not."""

        def usual(box: Widget) -> int:
            return int(box.styles.height.resolve(self.size, self.app.size)) if box.styles.height else 0

        prompt, history = usual(self.prompt), usual(self._history)
        below = usual(self.view) if self.screen.has_class("-narrow") else 0
        of_history = max(below - self._history.rows_needed, 0) if self.view is self._history else 0
        of_answer = max(self.size.height - prompt - below - self.answer.rows_needed, 0)
        wanted = self.prompt.wrapped_document.height + self.prompt.gutter.height
        more = min(max(wanted - prompt, 0), of_history + of_answer) if self.answer.bars.display else 0
        self.prompt.styles.min_height = prompt + more if more else None
        self._history.styles.max_height = history - min(more, of_history) if more and of_history else None

    def _tabs(self, current: View) -> Content:
        def tab(view: View) -> Content:
            step = self.views.index(view) - self.views.index(current)
            name = plain(view.NAME, "underline" if view is current else "not bold $muted")
            return clickable(name, f"turn({step})")

        return DOT.join(map(tab, self.views))

    @property
    def _labels(self) -> list[str]:
        return self._run.view.data.labels if self._run and self._run.view.data else []

    def _colour(self, label: str) -> str:
        return self.workbench.label_colour(label, self._labels)

    def _ask(self, kept: str = "") -> None:
        """An empty prompt is asked too, which loads the model before the first key."""
        if self._run and self._run.view.best and not self._run.replay:
            self._answerer.ask(Question(self._run.session, kept or self.prompt.question, keep=bool(kept)))

    def _is_current(self, question: Question) -> bool:
        return self._run is not None and question.session is self._run.session and not self._run.replay

    def _answered(self, answer: Answer) -> None:
        if not self._is_current(answer.question):
            return
        self._latest = answer
        if answer.prompt.text.strip():
            self._show_answer(answer.prompt, thresholds_of(answer.model))
            self.answer.point_at(self._label)
        else:
            self._show_message(plain("Type above to see each label's probability.", "$muted"))
        self._pause()
        self._settling = self.set_timer(SETTLE_SECONDS, self._settled)
        if answer.unsaved_because:
            if not self._unsaved:
                message = f"This session cannot be written to ({shown(answer.unsaved_because)})."
                self.notify(f"{message} Its new history lasts until you leave it.", markup=False)
            self._unsaved.append(answer.prompt)
            self.show_run(self._run)
        elif answer.question.keep:
            self.workbench.runs.poll()

    def _failed(self, question: Question, error: TextclfError) -> None:
        if self._is_current(question):
            message = plain(f"✗ {error}", "$error")
            self._forget_model(message)
            self._show_message(message)
            self._report(error)

    def _not_explained(self, error: TextclfError) -> None:
        self._show_explanation(None)
        self._report(error)

    def _report(self, error: TextclfError) -> None:
        if str(error) != self._last_failure:  # One dialog, not one for each key.
            self._last_failure = str(error)
            self.workbench.show_error(error)

    def _pause(self) -> None:
        if self._settling:
            self._settling.stop()
        self._explainer.cancel()
        self.view.pause()

    def _settled(self) -> None:
        if not self._answerer.busy:
            self._explain()
            self._update_view()

    def _update_view(self) -> None:
        if self._latest and self.display:
            self.view.follow(self._latest.model, self._latest.prompt.text)

    def _explain(self) -> None:
        answer, label = self._latest, self._label
        if not (answer and answer.prompt.text.strip()):
            self._show_explanation(None)
            return

        def explain(cancelled: Cancelled) -> Explanation:
            [explanation] = explaining.explain(answer.model, [answer.prompt.text], label, cancelled=cancelled)
            return trimmed(explanation)

        self._explainer.start(explain, self._show_explanation, self._not_explained)
        self.set_timer(SLOW_SECONDS, self._show_working)

    def _show_working(self) -> None:
        if self._explainer.running and self._latest:
            set_titles(self.prompt, plain("Prompt"), plain("weighing the words…"))

    def _show_explanation(self, explanation: Explanation | None) -> None:
        self.explanation, note = explanation, END_REPLAY if self.prompt.read_only else Content()
        if explanation:
            self._last_failure = ""
            attention = self._by_attention and explanation.has_attention
            self.prompt.mark(explanation.text, marks_of(explanation, attention))
            unread = plain(f"{unread_note(explanation)} · " if explanation.unread else "")
            note = unread + legend(explanation, attention)
        else:
            self.prompt.mark(self.prompt.question, [])
        set_titles(self.prompt, plain("Prompt"), note)
        given = self._latest and self._latest.prompt.prediction.label
        self.answer.show_reasons(summary(explanation, given) if explanation else Content())
        self._words.show(explanation)
        self.refresh_bindings()

    def _forget_model(self, message: Content) -> None:
        self._pause()
        self._latest = self._label = None
        self.answer.bars.move_to(None)
        self._show_explanation(None)
        for view in self.views:
            view.reset(message)

    def _show_answer(self, prompt: Prompt, thresholds: dict[str, float]) -> None:
        data = self._run.view.data if self._run else None
        positive = data.positive if data else None
        self.answer.show(prompt, self._colour, positive, thresholds, self.prompt.true_labels)

    def _show_message(self, message: Content) -> None:
        self.answer.show_message(message, self._labels, self._colour)

    def _show_recorded(self) -> None:
        recorded = self._history.current
        self.prompt.put(recorded.text if recorded else "")
        if recorded:
            self._show_answer(recorded, {})
        else:
            self._show_message(plain("No text had been tried by this moment.", "$muted"))
