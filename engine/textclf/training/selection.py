"""Which epoch is best, and when to stop. Only validation scores ever come here."""

from textclf.analysis.problem import Problem
from textclf.analysis.scores import Scores
from textclf.settings import Settings


class Selection:
    def __init__(self, settings: Settings, problem: Problem) -> None:
        default = "average_precision" if problem.task == "multilabel" else "macro_f1"
        self.metric: str = default if settings.metric == "auto" else settings.metric
        self._patience = settings.patience
        self._best: tuple[float, float] | None = None
        self._least_loss = float("inf")
        self._stale_epochs = 0

    def judge(self, scores: Scores, loss: float) -> tuple[float, bool]:
        """An epoch's value of the metric, and whether it is the best so far. Lower loss breaks a tie."""
        value = loss if self.metric == "loss" else getattr(scores, self.metric) or 0.0
        rank = (-value if self.metric == "loss" else value, -loss)
        is_best = self._best is None or rank > self._best
        if is_best:
            self._best = rank
        # On a small validation split the metric jumps about, and a falling loss shows that learning goes on.
        self._stale_epochs = 0 if is_best or loss < self._least_loss else self._stale_epochs + 1
        self._least_loss = min(loss, self._least_loss)
        return value, is_best

    def renew_patience(self) -> None:
        self._stale_epochs = 0

    @property
    def out_of_patience(self) -> bool:
        return 0 < self._patience <= self._stale_epochs
