"""A word's weight is how far a label's log-odds fall when the word is deleted. That asks only for scores.

- Copies of a word cover for each other, so they are deleted together too, and share what that adds.
- Different words do so too. A short text is weighed again without its strongest word, and then without the
  next strongest as well, and the rounds are averaged.
- Deleting each word of a long text costs the square of its length. There, words are first deleted from short
  passages. The strongest are then deleted from the whole text, which also gives the others their scale.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from textclf.analysis.problem import Floats
from textclf.cancelling import Cancelled
from textclf.data.arrays import Strings, strings
from textclf.explaining.wording import Wording
from textclf.explaining.work import is_slow, portions
from textclf.prediction import Model
from textclf.training.learner import PartlyCuttingScorer

Logits = Callable[[Strings], Floats]
ROUNDS = 3


@dataclass(frozen=True)
class Effort:
    short: int  # A text of up to this many words gets every round.
    whole: int  # A text of up to this many words is one passage.
    passage: int
    checked: int  # Distinct words of a longer text.


QUICK_MODEL, SLOW_MODEL = Effort(24, 100, 24, 32), Effort(16, 32, 10, 10)


@dataclass(eq=False)
class Case:
    """One text to explain."""

    wording: Wording
    seen: range  # The words before the model's cut.
    label: int
    scores: Floats  # Of the whole text, for each class.
    weights: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.weights = np.zeros(len(self.wording.spans))


@dataclass(frozen=True)
class Trial:
    """A passage, scored as it is and then without each of some groups of words."""

    case: Case
    words: range
    groups: list[list[int]]
    gone: list[int] = field(default_factory=list)  # Deleted throughout.

    def texts(self) -> Iterator[str]:
        return (self.case.wording.passage(self.words, self.gone + group) for group in [[], *self.groups])


class Deleter:
    def __init__(self, model: Model, cancelled: Cancelled) -> None:
        self._model, self._cancelled = model, cancelled
        self._effort = SLOW_MODEL if is_slow(model) else QUICK_MODEL
        scorer = model.scorer
        self._past_cut = scorer.logits_past_cut if isinstance(scorer, PartlyCuttingScorer) else None

    def read(self, case: Case) -> range:
        """The words that can change the answer."""
        return range(len(case.weights)) if self._past_cut else case.seen

    def weigh(self, cases: list[Case]) -> None:
        """Fill in their weights."""
        whole: list[Case] = []
        pieced: list[Case] = []
        for case in cases:
            if words := self.read(case):
                (whole if words == case.seen and len(words) <= self._effort.whole else pieced).append(case)
        self._weigh_whole(whole)
        self._weigh_pieced(pieced)

    def _weigh_whole(self, cases: list[Case]) -> None:
        trials = [_every_word(case, []) for case in cases]
        latest = {case: np.zeros_like(case.weights) for case in cases}
        for done in range(ROUNDS):
            next_trials = []
            for trial, falls in self._falls(trials, self._logits):
                case, weights = trial.case, latest[trial.case]
                left = [group[0] for group in trial.groups if len(group) == 1]
                weights[left] = falls[: len(left)]
                _share_out(weights, trial.groups[len(left) :], falls[len(left) :])
                case.weights += (weights - case.weights) / (done + 1)
                if len(left) > 1 and len(case.seen) <= self._effort.short and done + 1 < ROUNDS:
                    next_trials.append(_every_word(case, [*trial.gone, left[weights[left].argmax()]]))
            trials = next_trials

    def _weigh_pieced(self, cases: list[Case]) -> None:
        self._weigh_passages([(case, case.seen) for case in cases], self._logits)
        if self._past_cut:
            rests = [(case, range(case.seen.stop, len(case.weights))) for case in cases]
            self._weigh_passages(rests, self._past_cut)
        for trial, falls in self._falls(list(map(self._strongest_words, cases)), self._logits):
            weights = trial.case.weights
            estimated = sum(np.abs(weights[group]).sum() for group in trial.groups)
            weights *= np.abs(falls).sum() / (estimated or 1)
            _share_out(weights, trial.groups, falls)

    def _weigh_passages(self, stretches: list[tuple[Case, range]], logits: Logits) -> None:
        trials = []
        for case, words in stretches:
            count = -(-len(words) // self._effort.passage)
            passages = (words[len(words) * i // count : len(words) * (i + 1) // count] for i in range(count))
            trials += [Trial(case, passage, [[word] for word in passage]) for passage in passages]
        for trial, falls in self._falls(trials, logits):
            trial.case.weights[trial.words.start : trial.words.stop] = falls

    def _strongest_words(self, case: Case) -> Trial:
        groups, strengths = case.wording.copies(self.read(case)), np.abs(case.weights).tolist()
        groups.sort(key=lambda group: -max(strengths[word] for word in group))
        return Trial(case, self.read(case), groups[: self._effort.checked])

    def _falls(self, trials: list[Trial], logits: Logits) -> Iterator[tuple[Trial, Floats]]:
        """For each trial, the fall in log-odds for each of its groups. Portions run across trials."""
        texts = (text for trial in trials for text in trial.texts())
        batches = (logits(strings(portion)) for portion in portions(self._model, texts, self._cancelled))
        waiting = np.empty((0, len(self._model.labels)))
        for trial in trials:
            count = len(trial.groups) + 1
            while len(waiting) < count:
                waiting = np.concatenate([waiting, self._model.decision.calibrated(next(batches))])
            scores, waiting = waiting[:count], waiting[count:]
            # A passage alone may favour other classes, so its changes are applied to the text's own scores.
            offset = 0 if trial.gone else trial.case.scores - scores[0]
            odds = self._log_odds(scores + offset, trial.case.label)
            yield trial, odds[0] - odds[1:]

    def _logits(self, texts: Strings) -> Floats:
        return self._model.scorer.logits(texts)[0]

    def _log_odds(self, scores: Floats, label: int) -> Floats:
        own = scores[:, label].copy()
        if self._model.task == "multilabel":
            return own
        scores[:, label] = -np.inf
        best = scores.max(axis=1)
        odds: Floats = own - best - np.log(np.exp(scores - best[:, None]).sum(axis=1))
        return odds


def _every_word(case: Case, gone: list[int]) -> Trial:
    """Each by itself, and then the copies of each together."""
    left = [word for word in case.seen if word not in gone]
    copies = [group for group in case.wording.copies(left) if len(group) > 1]
    return Trial(case, case.seen, [[word] for word in left] + copies, gone)


def _share_out(weights: Floats, groups: list[list[int]], falls: Floats) -> None:
    """Make each group's weights add up to its fall."""
    for group, fall in zip(groups, falls.tolist(), strict=True):
        weights[group] += (fall - weights[group].sum()) / len(group)
