"""Asking the open run's best checkpoint, one text at a time and off the app's thread."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.dom import DOMNode

from textclf.errors import TextclfError
from textclf.sessions import Session
from textclf.sessions.events import Prompt
from textclf_tui.threads import run_in_thread

if TYPE_CHECKING:
    from textclf.prediction import Predictor


@dataclass(frozen=True)
class Question:
    session: Session
    text: str
    keep: bool = False  # Record it in the session.


@dataclass(frozen=True)
class Answer:
    question: Question
    prompt: Prompt
    model: Predictor  # As it was when it answered.
    unsaved_because: str | None = None  # It was to be kept, and the session could not take it.


class Answerer:
    """While it is busy, a newer text replaces the one that waits, unless that one is to be kept."""

    def __init__(
        self,
        owner: DOMNode,
        answered: Callable[[Answer], object],
        failed: Callable[[Question, TextclfError], object],
    ) -> None:
        self._owner, self._answered, self._failed = owner, answered, failed
        self._waiting: list[Question] = []
        self._predictor: Predictor | None = None
        self.busy = False

    def ask(self, question: Question) -> None:
        self._waiting = [*(each for each in self._waiting if each.keep), question]
        if not self.busy:
            self._next()

    def _next(self) -> None:
        self.busy = bool(self._waiting)
        if not self.busy:
            return
        question = self._waiting.pop(0)

        def done(answer: Answer) -> None:
            self._next()
            self._answered(answer)

        def failed(error: TextclfError) -> None:
            self._next()
            self._failed(question, error)

        run_in_thread(self._owner, lambda: self._answer(question), done, failed, daemon=False)

    def _answer(self, question: Question) -> Answer:
        from textclf.prediction import Predictor

        if self._predictor and self._predictor.session is question.session:
            self._predictor.refresh()
        else:
            self._predictor = Predictor(question.session, threads=1)
        model = copy(self._predictor)
        (prediction,), epoch = model.predict([question.text]), model.epoch
        unsaved_because = None
        if question.keep:
            try:
                return Answer(
                    question, question.session.record_prompt(question.text, prediction, epoch), model
                )
            except OSError as error:
                unsaved_because = error.strerror or str(error)
        return Answer(
            question, Prompt(text=question.text, prediction=prediction, epoch=epoch), model, unsaved_because
        )
