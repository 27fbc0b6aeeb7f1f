"""Each word of a text, as it was typed, with its push toward or against a label."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from textclf.analysis.decision import Decision
from textclf.analysis.problem import Floats, place_of_label
from textclf.cancelling import Cancelled
from textclf.data.arrays import require_strings, strings
from textclf.explaining.deleting import Case, Deleter
from textclf.explaining.wording import Wording
from textclf.explaining.work import portions
from textclf.prediction import Model
from textclf.text.cleaning import blank_markup

DECIMALS = 4  # Beyond these is the noise of float32, which varies with the batch.


class WordWeight(NamedTuple):
    word: str
    start: int  # `text[start:end]` is the word.
    end: int
    weight: float  # In log-odds: above 0 toward the label, below 0 against it.
    attention: float | None = None  # Its share of the model's, where the model has any.

    def record(self) -> dict[str, Any]:
        record = {"word": self.word, "start": self.start, "end": self.end, "weight": self.weight}
        return record if self.attention is None else record | {"attention": self.attention}


@dataclass(frozen=True)
class Explanation:
    text: str
    label: str
    words: list[WordWeight]  # In the text's order.
    unread: int = 0  # How many words lie past the model's cut.

    @property
    def has_attention(self) -> bool:
        return bool(self.words) and self.words[0].attention is not None

    def strongest(self, count: int | None = None) -> list[WordWeight]:
        """Either way. A word that changes nothing is left out."""
        return sorted((word for word in self.words if word.weight), key=lambda word: -abs(word.weight))[
            :count
        ]

    def record(self) -> dict[str, Any]:
        return {"explained_label": self.label, "explanation": [word.record() for word in self.words]}


def explain(
    model: Model, texts: Iterable[str], label: str | None = None, *, cancelled: Cancelled = None
) -> list[Explanation]:
    """For `label`, or else for each text's answer: the likeliest label given, or failing that of all."""
    texts = [texts] if isinstance(texts, str) else list(texts)
    require_strings(texts)
    chosen = None if label is None else place_of_label(label, model.labels)
    batches = portions(model, texts, cancelled)
    return [each for batch in batches for each in _explain_batch(model, batch, chosen, cancelled)]


def _explain_batch(
    model: Model, texts: list[str], label: int | None, cancelled: Cancelled
) -> Iterator[Explanation]:
    settings = model.card.settings
    clean = blank_markup(texts, settings.strip_html, settings.strip_urls, settings.strip_emails)
    wordings = list(map(Wording.of, texts, clean))
    sights, (logits, _) = model.scorer.look(clean), model.scorer.logits(strings(texts))
    labels = _leading(model.decision, logits) if label is None else [label] * len(texts)
    scores = model.decision.calibrated(logits)
    cases = list(map(Case, wordings, map(Wording.seen, wordings, sights), labels, scores))
    deleter = Deleter(model, cancelled)
    deleter.weigh(cases)
    for case, sight in zip(cases, sights, strict=True):
        words = _words(case.wording, case.weights, case.wording.attention(sight))
        unread = len(case.weights) - len(deleter.read(case))
        yield Explanation(case.wording.text, model.labels[case.label], words, unread)


def _leading(decision: Decision, logits: Floats) -> list[int]:
    probabilities = decision.probabilities(logits)
    answers = decision.answers(probabilities)
    given = answers if answers.ndim == 2 else answers[:, None] == np.arange(probabilities.shape[1])
    labels: list[int] = (probabilities + given).argmax(axis=1).tolist()
    return labels


def _words(wording: Wording, weights: Floats, attention: Floats | None) -> list[WordWeight]:
    text = wording.text
    shares = [None] * len(weights) if attention is None else attention.round(DECIMALS).tolist()
    rounded = (weights.round(DECIMALS) + 0.0).tolist()  # Adding turns -0.0 into 0.0.
    rows = list(zip(wording.spans, rounded, shares, strict=True))
    if dropped := wording.dropped():
        rows = sorted(rows + [(span, 0.0, None if attention is None else 0.0) for span in dropped])
    return [WordWeight(text[start:end], start, end, weight, share) for (start, end), weight, share in rows]
