"""Where a model goes wrong on one split: the rows behind its scores, and its curves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from textclf.analysis.curves import Curves, of_all, of_label
from textclf.analysis.decision import Decision
from textclf.analysis.problem import Floats, has_label, place_of_label
from textclf.analysis.scores import JudgedRow
from textclf.data.arrays import Indices, Mask, Strings, to_arrow
from textclf.data.dataset import label_in
from textclf.sessions.checkpoint import read_card
from textclf.sessions.events import SplitName
from textclf.sessions.result import Result
from textclf.sessions.rows import NoRowsError, ScoredRows, kept_rows
from textclf.sessions.session import Session


class SplitReview:
    """Answers are the model's as it was trained, like the scores: saved thresholds play no part."""

    def __init__(self, decision: Decision, rows: ScoredRows) -> None:
        self.decision, self.rows, self.labels = decision, rows, rows.truth.labels
        self._truth, self._probabilities = rows.truth.targets, rows.probabilities

    @classmethod
    def of(cls, session: Session, split: SplitName = "test", epoch: int | None = None) -> Self:
        """Of the best epoch, which must be `epoch` if that is given. It needs no data and no weights."""
        card = read_card(session)
        if epoch not in (None, card.epoch):
            raise NoRowsError(
                f"No rows of epoch {epoch}", f"only those of the saved epoch are kept, which is {card.epoch}"
            )
        return cls(card.decision, kept_rows(session, split, card))

    def find(self, true: str | None = None, predicted: str | None = None) -> "Found":
        """Mistakes, the most confident first: all, a label's misses, its false positives, or a cell's.

        The same label twice gives the rows where it was rightly given, the least confident first.
        """
        wanted, given = (None if name is None else self._place(name) for name in (true, predicted))
        if wanted is not None and wanted == given:
            return self._ranked(has_label(self._truth, wanted) & self._given(wanted), wanted, surest=False)
        chosen = self._wrong
        if wanted is not None:
            chosen = chosen & has_label(self._truth, wanted) & ~self._given(wanted)
        if given is not None:
            chosen = chosen & self._given(given) & ~has_label(self._truth, given)
        return self._ranked(chosen, wanted if given is None else given)

    def involving(self, label: str) -> "Found":
        """A label's false positives and its misses together."""
        place = self._place(label)
        return self._ranked(has_label(self._truth, place) != self._given(place), place)

    def curves(self, label: str | None = None) -> Curves:
        """Of one label against the rest, or of all pooled."""
        if label is None:
            return of_all(self._probabilities, self._truth)
        return of_label(self._probabilities, self._truth, self._place(label))

    def judged(self, row: int, about: int, confidence: float) -> JudgedRow:
        problem = self.decision.problem
        return JudgedRow(
            text=self.rows.texts[row].as_py(),
            true=label_in(self.labels, self._truth[row]),
            predicted=problem.names(self._answers[row : row + 1])[0],
            confidence=confidence,
            about=self.labels[about] if problem.task == "multilabel" else None,
        )

    @cached_property
    def _answers(self) -> Indices:
        return self.decision.answers(self._probabilities)

    @cached_property
    def _wrong(self) -> Mask:
        if self._truth.ndim == 1:
            return np.not_equal(self._answers, self._truth)
        known = self._answers.shape[1]
        wrong: Mask = (self._answers != self._truth[:, :known]).any(1) | self._truth[:, known:].any(1)
        return wrong

    def _given(self, label: int) -> Mask:
        return has_label(self._answers, label)

    def _place(self, label: str) -> int:
        return place_of_label(label, self.labels)

    def _ranked(self, chosen: Mask, label: int | None, surest: bool = True) -> "Found":
        rows = np.flatnonzero(chosen)
        if self._truth.ndim == 1:
            about = self._answers[rows]
            confidences = self._probabilities[rows, about]
        else:
            unseen = ((0, 0), (0, len(self.labels) - self._answers.shape[1]))
            given, scores = np.pad(self._answers[rows], unseen), np.pad(self._probabilities[rows], unseen)
            sureness = np.where(given, scores, 1 - scores)
            if label is None:
                about = np.where(given != self._truth[rows], sureness, -1).argmax(axis=1)
            else:
                about = np.full(len(rows), label)
            confidences = sureness[np.arange(len(rows)), about]
        order = np.argsort(-confidences if surest else confidences, kind="stable")
        return Found(self, rows[order], about[order], confidences[order])


@dataclass(frozen=True, eq=False)
class Found:
    """Rows in order. Each becomes an object only when it is asked for."""

    review: SplitReview
    rows: Indices
    about: Indices
    confidences: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: int) -> JudgedRow:
        return self.review.judged(
            int(self.rows[place]), int(self.about[place]), float(self.confidences[place])
        )

    @property
    def texts(self) -> Strings:
        return self.review.rows.texts.take(to_arrow(self.rows))

    def first(self, count: int) -> list[JudgedRow]:
        return [self[place] for place in range(min(count, len(self)))]

    def without_copies(self) -> tuple["Found", Indices]:
        """The first of the rows that share a text and true labels, and how many rows each stands for."""
        places: dict[tuple[str, bytes], list[int]] = {}
        texts, truth = self.texts.to_pylist(), self.review.rows.truth.targets[self.rows]
        for place, (text, true) in enumerate(zip(texts, truth, strict=True)):
            places.setdefault((text, true.tobytes()), []).append(place)
        first = [each[0] for each in places.values()]
        distinct = Found(self.review, self.rows[first], self.about[first], self.confidences[first])
        return distinct, np.array([len(each) for each in places.values()], dtype=np.int64)


@dataclass(frozen=True)
class ErrorQuery:
    """Which mistakes a result should list. The labels mean what they do to `SplitReview.find`."""

    count: int
    true: str | None = None
    predicted: str | None = None

    def added_to(self, result: Result, review: SplitReview) -> Result:
        scores = result.test or result.validation
        errors = review.find(self.true, self.predicted).first(self.count)
        pairs = scores.confused_pairs() if scores else []
        return result.model_copy(update={"errors": errors, "confused_pairs": pairs})

    def added_to_saved(self, result: Result, session: Session) -> Result:
        """To the session's own result: its mistakes on test or, where it has no test split, on validation."""
        return self.added_to(result, SplitReview.of(session, "test" if result.test else "validation"))
