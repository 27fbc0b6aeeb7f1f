"""The trials of one model: Optuna's study of its settings, and what they have cost and scored."""

from typing import Any

import optuna
from optuna.trial import TrialState

from textclf.settings import MODELS, Settings
from textclf.tuning.board import Trial
from textclf.tuning.spaces import Space, Values, first_moves, space_around
from textclf.tuning.tasks import Cost, Prospect

STARTUP_TRIALS = 6
MOST_REPEATS = 40  # Proposals in a row that have all been tried already, after which nothing is left.
MOST_FAILURES = 3  # In a row.
USABLE_SHARE = 0.9  # Of the time left, for a trial whose epochs are chosen to fit.
_ENDINGS = {"finished": TrialState.COMPLETE, "pruned": TrialState.PRUNED}


class Family:
    def __init__(self, prospect: Prospect, fixed: Settings, test_epochs: float) -> None:
        """A network's test takes as long as `test_epochs` of its training."""
        self.prospect, self.model, self.cost = prospect, prospect.model, prospect.cost
        self.is_open = True
        self.spent = 0.0
        self.best: float | None = None  # As a merit.
        self.stale = 0  # Trials since the best.
        self.test_seconds: float | None = None  # Once one of its trials has led.
        self._fixed, self._traits = fixed, MODELS[self.model].traits
        self._test_epochs, self._failures = test_epochs, 0
        self._tried: list[Values] = []
        self._defaults: Values = {}
        self._space: Space = {}
        self._asked: optuna.Trial | None = None
        self._reported = 0  # Epochs of the trial that was asked for.
        optuna.logging.set_verbosity(optuna.logging.ERROR)  # It would print each trial.
        sampler = optuna.samplers.TPESampler(seed=fixed.seed, n_startup_trials=STARTUP_TRIALS)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)

    @property
    def least_seconds(self) -> float:
        """For a trial that is still worth having."""
        if not self._can_shorten:
            return self.cost.seconds
        epochs = min(self.cost.epochs, 1 if "encoder" in self._traits else 2) + self._test_epochs
        return (self.cost.setup + self.cost.per_epoch * epochs) / USABLE_SHARE

    def propose(self, seconds_left: float) -> Values | None:
        """The next trial's settings, less those at their defaults. None if there is nothing new to try."""
        preset = {"encoder": self.prospect.larger_encoder} if self.prospect.larger_encoder else {}
        if not self._defaults:
            values = self._shortened({}, self.cost.epochs, seconds_left)
            self.is_open = values not in self._tried  # If they were cut short, they would be again.
            self._tried.append(values)
            return preset | values if self.is_open else None
        for attempt in range(MOST_REPEATS):
            self._asked = self._study.ask(self._space)
            values = {name: _rounded(value) for name, value in self._asked.params.items()}
            values = {name: value for name, value in values.items() if value != self._defaults[name]}
            values = self._shortened(values, (self._defaults | values)["epochs"], seconds_left)
            if values not in self._tried:
                self._tried.append(values)
                return preset | values
            self._study.tell(self._asked, state=TrialState.FAIL)
            if attempt:  # It keeps coming back to what it knows.
                self._study.enqueue_trial(self._at_random())
        self.is_open = False
        return None

    def is_poor(self, merits: list[float]) -> bool:
        """Whether the trial under way, with these merits an epoch, lags most earlier ones."""
        return bool(self._asked and self._report(self._asked, merits) and self._asked.should_prune())

    def learn(self, trial: Trial, merits: list[float], decided: Values | None, cost: Cost | None) -> None:
        """From a trial that has ended. `decided` are all its settings, if it got so far."""
        self.spent += trial.seconds
        self.cost, self.stale = cost or self.cost, self.stale + 1
        if merits and (self.best is None or max(merits) > self.best):
            self.best, self.stale = max(merits), 0
        self._failures = self._failures + 1 if trial.state == "failed" else 0
        if self._asked:
            self._report(self._asked, merits)
            ending = _ENDINGS.get(trial.state, TrialState.FAIL)
            self._study.tell(self._asked, max(merits) if ending == TrialState.COMPLETE else None, ending)
            self._asked, self._reported = None, 0
        elif decided and trial.state != "cut":
            self._begin_study(decided, trial, merits)
        if self._failures >= (MOST_FAILURES if self._defaults else 1):
            self.is_open = False

    @property
    def _can_shorten(self) -> bool:
        return "torch" in self._traits and "epochs" not in self._fixed.model_fields_set

    def _report(self, asked: optuna.Trial, merits: list[float]) -> bool:
        """Says whether any epoch was new."""
        seen, self._reported = self._reported, len(merits)
        for epoch, value in enumerate(merits[seen:], seen + 1):
            asked.report(value, epoch)
        return len(merits) > seen

    def _shortened(self, values: Values, epochs: int, seconds_left: float) -> Values:
        """Fewer epochs with their rate falling to zero beat more that are broken off."""
        if not (self._can_shorten and self.cost.per_epoch):
            return values
        seconds = seconds_left * USABLE_SHARE - self.cost.setup
        affordable = int(seconds / self.cost.per_epoch - self._test_epochs)
        return values | {"epochs": max(affordable, 1)} if affordable < epochs else values

    def _begin_study(self, decided: Values, first: Trial, merits: list[float]) -> None:
        fixed = self._fixed.model_fields_set
        self._space = {name: each for name, each in space_around(decided).items() if name not in fixed}
        # A first trial that was shortened to fit has not shown how many epochs the default is.
        self._defaults = decided | (
            {"epochs": self.prospect.cost.epochs} if "epochs" in first.settings else {}
        )
        # A linear model with a high cost starts behind, and its epochs are cheap, so it is given longer.
        grace = decided["epochs"] // (3 if "torch" in self._traits else 2)
        self._study.pruner = optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=grace + 1)
        start = {name: decided[name] for name in self._space}
        if first.state == "finished":
            known = optuna.create_trial(
                params=start,
                distributions=self._space,
                value=max(merits),
                intermediate_values=dict(enumerate(merits, 1)),
            )
            self._study.add_trial(known)
        for move in first_moves(decided):
            if move.keys() <= self._space.keys():
                self._study.enqueue_trial(start | move)

    def _at_random(self) -> Values:
        sampler = optuna.samplers.RandomSampler(len(self._study.get_trials(deepcopy=False)))
        return optuna.create_study(sampler=sampler).ask(self._space).params


def _rounded(value: Any) -> Any:
    """To what a person would type. No finer difference shows in a score."""
    return float(f"{value:.2g}") if isinstance(value, float) and value != round(value, 2) else value
