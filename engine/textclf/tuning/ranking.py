"""Which trial leads, and what must be said of it. Only validation scores ever come here."""

import math

from textclf.settings import DEFAULT_MODEL, MODELS
from textclf.tuning.attempt import Attempt
from textclf.tuning.board import Trial, merit

# About the noise of a score. A trial that is less behind is not pruned, and one that was cut short must be
# this far ahead, since its command would not repeat it.
CLEAR_GAP = 0.005
FLATTERED = "The winner's validation score is flattered by the choosing"


class Ranking:
    def __init__(self, metric: str, models: tuple[str, ...]) -> None:
        self._metric, self._models = metric, models
        self.default = self.leader = Trial(number=1, model=DEFAULT_MODEL, settings={})

    @property
    def is_vacant(self) -> bool:
        """The default model only stands in, where it is not among those asked for."""
        return self.leader.state == "failed" or self.leader.model not in self._models

    def is_close(self, trial: Trial) -> bool:
        return not self.is_vacant and self._beats(trial, by=-CLEAR_GAP)

    def could_lead_unfinished(self, attempt: Attempt) -> bool:
        """Only a network is so slow that part of its training may be the best that the budget can buy."""
        view, traits = attempt.view, MODELS[attempt.trial.model].traits
        if "fine-tuning" in traits and view.started and not view.epochs:  # It is scored if it is stopped.
            return view.step >= view.started.steps_per_epoch / 2
        return "torch" in traits and self._beats(attempt.trial, by=0 if self.is_vacant else CLEAR_GAP)

    def takes_the_lead(self, ended: Attempt) -> bool:
        if ended.trial.state == "finished":
            return self.is_vacant or self._beats(ended.trial)
        return ended.trial.state == "cut" and bool(ended.view.epochs) and self.could_lead_unfinished(ended)

    def caveats(self, trials: int, validation_rows: int, has_test: bool) -> list[str]:
        leader, caveats = self.leader, []
        if trials > 1:
            caveats.append(
                FLATTERED + (": quote its test score." if has_test else ", and it has no test split.")
            )
        if leader.state == "cut" and leader.number > 1:
            caveats.append("The winner was cut short. Its command runs every epoch, and may score otherwise.")
        if self.is_vacant:
            caveats.append(f"No trial of the models asked for came to an end, so {leader.model} stands in.")
        elif self._beats(self.default):
            caveats.append(
                f"The default model, {DEFAULT_MODEL}, did better, but was not among those asked for."
            )
        elif leader.number > 1 and not self._beats_by_more_than_noise(validation_rows):
            caveats.append(f"Its gain over the default is within the noise of {validation_rows:,} rows.")
        return caveats

    def _beats_by_more_than_noise(self, rows: int) -> bool:
        """By the standard error of a share. A loss has none that is known here."""
        best, default = self.leader.score, self.default.score
        if self._metric == "loss" or best is None or default is None:
            return True
        return best - default > math.sqrt(default * (1 - default) / rows)

    def _beats(self, trial: Trial, by: float = 0) -> bool:
        return merit(self._metric, trial.score) > merit(self._metric, self.leader.score) + by
