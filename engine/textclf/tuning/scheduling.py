"""Which model gets the next trial. Each has a share of the time, by what it is likely to gain."""

import math

from textclf.settings import MODELS
from textclf.tuning.family import Family

# Before any score: a pretrained encoder gains points over the default, and the default's own settings gain
# tenths. A network that learns its words from nothing seldom catches up without vectors or a great many rows.
PROMISE = {"ngram": 0.3, "hybrid": 1.0, "transformer": 2.0, "bilstm": 0.08, "cnn": 0.08}
OTHER_PROMISE = 0.03
LARGER_ENCODER = 1.5
WELL_FED, MANY_ROWS = 5, 100_000
WORTH_HURRYING = 1.0
GAP_SCALE = 0.015  # A model that is this far behind the leader keeps about a third of its share.
LEAST_CLOSENESS = 0.01
STALE_TRIALS = 6  # So many trials with no gain halve a model's share.
ESTIMATE_ERROR = 2.0


class Schedule:
    def __init__(self, rows: int, has_vectors: bool) -> None:
        self.families: list[Family] = []
        self._feeds_networks = has_vectors or rows >= MANY_ROWS

    def next(self, seconds_left: float) -> Family | None:
        """The cheapest for its share, of those that fit. If none does, the cheapest: estimates can be out."""
        families = [each for each in self.families if each.is_open]
        fitting = [each for each in families if self.fits(each, seconds_left)]
        if not fitting:
            return min(families, key=lambda each: each.least_seconds, default=None)
        chosen = min(fitting, key=lambda each: (each.spent + each.cost.seconds) / self._share(each))
        # Cheap trials must not use up the time that a better model needs for its first.
        waiting = [each for each in self.promising() if each in fitting]
        needed = ESTIMATE_ERROR * sum(each.cost.seconds for each in waiting)
        if waiting and seconds_left - chosen.cost.seconds < needed:
            return min(waiting, key=lambda each: each.cost.seconds)
        return chosen

    def promising(self) -> list[Family]:
        """Those that have no score yet, and are likely to beat the default."""
        unscored = (each for each in self.families if each.is_open and each.best is None)
        return [each for each in unscored if self._share(each) >= WORTH_HURRYING]

    def budget_advice(self, tried: set[Family]) -> str:
        """Of the promising models that have no score. Those that were `tried` were cut short."""
        needs = " and ".join(
            f"{'finish' if each in tried else 'try'} {each.model} "
            f"(about {math.ceil(each.cost.seconds / 60)}m)"
            for each in self.promising()
            if not each.prospect.larger_encoder
        )
        return needs and f"A larger budget would let it {needs}."

    def fits(self, family: Family, seconds_left: float) -> bool:
        # Embeddings may be cached already, and a trial that turns out too slow is cut short early.
        is_guess = not family.spent and "frozen encoder" in MODELS[family.model].traits
        benefit = ESTIMATE_ERROR if is_guess and not family.prospect.downloads else 1
        return family.least_seconds <= seconds_left * benefit

    def give_up_downloads(self) -> None:
        for family in self.families:
            family.is_open &= bool(family.spent) or not family.prospect.downloads

    def _share(self, family: Family) -> float:
        share = PROMISE.get(family.model, OTHER_PROMISE)
        if family.prospect.larger_encoder:
            share *= LARGER_ENCODER
        if self._feeds_networks and "words" in MODELS[family.model].traits:
            share *= WELL_FED
        if family.best is not None:
            gap = max(each.best for each in self.families if each.best is not None) - family.best
            share *= max(math.exp(-gap / GAP_SCALE), LEAST_CLOSENESS)
            share /= 1 + family.stale / STALE_TRIALS
        return share
