"""The Predict pane: a prompt that the open run answers as it is typed, and the texts that were kept."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.content import Content

from textclf.errors import TextclfError
from textclf.sessions.events import Prompt
from textclf_tui.display import percent, shown
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.predict.answer import AnswerPanel, named
from textclf_tui.screens.predict.answering import Answer, Answerer, Question
from textclf_tui.screens.predict.prompt import PromptBox
from textclf_tui.screens.run_pane import RunPane, waiting_for_epoch
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import hinted, key_hint, plain, set_titles, widest

END_REPLAY = key_hint("x", "end the replay and type your own", "app.end_replay")


class PredictScreen(RunPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", "Edit", tooltip="Go to the prompt; from the history, take the text along"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.prompt, self.answer = PromptBox(), AnswerPanel()
        self._table = Table(id="history", classes="panel")
        self._table.border_title = "History"
        self._answerer = Answerer(self, self._answered, self._failed)
        self._run: OpenRun | None = None
        self._asked: object = None  # The run and checkpoint that the answer in view came from.
        self._unsaved: list[Prompt] = []  # Kept in a session that cannot be written to.
        self._last_failure = ""
        self._in_view: Prompt | None = None
        self.history: list[Prompt] = []  # Newest first.

    def compose(self) -> ComposeResult:
        yield self.placeholder
        with Container(classes="content"):
            yield Vertical(self.prompt, self.answer, id="asking")
            yield self._table

    def show_run(self, run: OpenRun | None) -> None:
        if run is not self._run:
            self._run, self._unsaved, self._last_failure, self.history = run, [], "", []
        if not (run and run.view.best):
            self._asked = None
            self.show_instead(waiting_for_epoch(run))
            return
        self._show_history(run)
        set_titles(self.prompt, plain("Prompt"), END_REPLAY if run.replay else plain(run.session.name))
        self.prompt.can_focus = not run.replay
        self.show_instead(None)
        # The checkpoint changes with a better epoch, and may change once more as the run ends.
        subject = (run, self.history[:1] if run.replay else (run.view.best.epoch, run.view.state))
        if subject != self._asked:
            was_replay, self._asked = self.prompt.read_only, subject
            self.prompt.read_only = bool(run.replay)
            if run.replay:
                self._show_recorded()
            else:
                self._show_message(plain("Loading the model…", "$muted"), only_if_empty=True)
                self._ask()
            if was_replay != self.prompt.read_only:
                self.entered()

    def text_to_copy(self) -> str:
        prompt = self.history[self._table.cursor] if self._table.has_focus and self.history else self._in_view
        return prompt.model_dump_json(include={"text", "prediction"}, exclude_none=True) if prompt else ""

    def on_text_area_changed(self) -> None:
        self._ask()

    def on_prompt_box_kept(self, event: PromptBox.Kept) -> None:
        self._ask(kept=event.text)

    def on_table_highlighted(self) -> None:
        if self.prompt.read_only:
            self._show_recorded()

    def on_table_selected(self) -> None:
        if self.check_action("edit", ()):
            self.action_edit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "edit":
            return not (self.prompt.read_only or self.has_class("-waiting"))
        return super().check_action(action, parameters)

    def action_edit(self) -> None:
        if self._table.has_focus and self.history:
            self.prompt.put(self.history[self._table.cursor].text)
        self.prompt.focus()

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
        self._last_failure = ""
        if answer.prompt.text.strip():
            self._show_answer(answer.prompt)
        else:
            self._show_message(plain("Type above to see each label's probability.", "$muted"))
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
            self._show_message(plain(f"✗ {error}", "$error"))
            if str(error) != self._last_failure:  # One dialog, not one for each key.
                self._last_failure = str(error)
                self.workbench.show_error(error)

    def _show_answer(self, prompt: Prompt) -> None:
        self._in_view = prompt
        data = self._run.view.data if self._run else None
        self.answer.show(prompt, self._colour, data.positive if data else None)

    def _show_message(self, message: Content, only_if_empty: bool = False) -> None:
        if not (only_if_empty and self.answer.prompt):
            self.answer.show_message(message, self._labels, self._colour)

    def _show_recorded(self) -> None:
        recorded = self.history[self._table.cursor] if self.history else None
        self.prompt.put(recorded.text if recorded else "")
        if recorded:
            self._show_answer(recorded)
        else:
            self._show_message(plain("No text had been tried by this moment.", "$muted"))

    def _show_history(self, run: OpenRun) -> None:
        history = [*run.view.prompts, *self._unsaved][::-1]
        grown, self.history = len(history) != len(self.history), history
        name_width = min(max(widest(self._labels), 8), 24)
        self._table.columns = [
            Column("answer", name_width, "left", most=name_width * 2 if self._is_multilabel(run) else 0),
            Column("sure", 8),
            Column("text", 20, "left", most=400),
            Column("epoch", 5, optional=1),
        ]
        self._table.empty = (
            plain("Texts appear at the moment they were tried.", "$muted")
            if run.replay
            else hinted("Nothing has been kept yet.", key_hint("enter", "keep the text and its answer"))
        )
        self._table.show(len(history), lambda row: self._cells(history[row]))
        if grown:
            self._table.move_to(0)

    def _is_multilabel(self, run: OpenRun) -> bool:
        return bool(run.view.data and run.view.data.task == "multilabel")

    def _cells(self, prompt: Prompt) -> list[Cell]:
        prediction = prompt.prediction
        sure = plain("! " if prediction.warning else "", "bold $warning") + plain(
            percent(prediction.confidence)
        )
        return [named(prediction, self._colour), sure, prompt.text[:400], plain(str(prompt.epoch), "$muted")]
