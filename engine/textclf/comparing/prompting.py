"""One text, answered by each of several runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import model_serializer

from textclf.analysis.scores import Record
from textclf.comparing.runs import Run
from textclf.errors import TextclfError
from textclf.sessions.events import ACTIVE_STATES, Prediction

if TYPE_CHECKING:
    from textclf.prediction import Predictor


class Reply(Record):
    session: str
    prediction: Prediction | None = None
    problem: str | None = None  # Why there is no prediction.

    @model_serializer
    def _flat(self) -> dict[str, Any]:
        """With the fields that `predict` prints, or else the problem."""
        return {"session": self.session} | (
            self.prediction.model_dump() if self.prediction else {"problem": self.problem}
        )


class Panel:
    """Keeps the runs' models loaded between texts. One that cannot answer does not silence the others."""

    def __init__(self, *, threads: int = 0) -> None:
        self._threads = threads
        self._predictors: dict[Path, Predictor] = {}

    def ask(self, runs: Sequence[Run], text: str) -> list[Reply]:
        return [self._reply(run, text) for run in runs]

    def _reply(self, run: Run, text: str) -> Reply:
        from textclf.prediction import Predictor

        session = run.session
        if not session.has_model():
            problem = (
                "No model until its first epoch ends"
                if run.view.state in ACTIVE_STATES
                else "No model was kept"
            )
            return Reply(session=run.name, problem=problem)
        try:
            if session.path in self._predictors:
                self._predictors[session.path].refresh()
            else:
                self._predictors[session.path] = Predictor(session, threads=self._threads)
            [prediction] = self._predictors[session.path].predict([text])
        except (TextclfError, OSError) as error:
            return Reply(session=run.name, problem=str(TextclfError.wrap(error)))
        return Reply(session=run.name, prediction=prediction)
