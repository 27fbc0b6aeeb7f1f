"""The rows to which paired runs gave different answers."""

from collections.abc import Sequence
from typing import Literal, overload

import numpy as np

from textclf.analysis.scores import Record
from textclf.comparing.pairing import NO_LABEL, LabelChoice, Pairing

# Fixed: the first run is wrong and another is right. Broken: the first is right and another is wrong.
Kind = Literal["all", "fixed", "broken"]
KINDS: tuple[Kind, ...] = ("all", "fixed", "broken")


class GivenAnswer(Record):
    session: str
    label: str | list[str]
    confidence: float
    right: bool


class Disagreement(Record):
    text: str
    label: str | list[str]
    answers: list[GivenAnswer]


class Disagreements(Sequence[Disagreement]):
    """Those where even the least sure run is sure come first. A row is made only when it is asked for."""

    def __init__(self, pairing: Pairing, choice: LabelChoice, kind: Kind = "all") -> None:
        self._pairing, self._truth = pairing, pairing.labels[choice]
        wanted = (pairing.answers != pairing.answers[0]).any(axis=0) & (self._truth != NO_LABEL)
        if kind != "all":
            right = pairing.answers == self._truth
            wanted &= right[0] if kind == "broken" else right[1:].any(axis=0) & ~right[0]
        columns = np.flatnonzero(wanted)
        self._columns = columns[np.argsort(-pairing.confidences[:, columns].min(axis=0), kind="stable")]

    def __len__(self) -> int:
        return len(self._columns)

    @overload
    def __getitem__(self, place: int) -> Disagreement: ...
    @overload
    def __getitem__(self, place: slice) -> list[Disagreement]: ...
    def __getitem__(self, place: int | slice) -> Disagreement | list[Disagreement]:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        pairing, column = self._pairing, self._columns[place]
        truth = self._truth[column]
        given = zip(pairing.runs, pairing.answers[:, column], pairing.confidences[:, column], strict=True)
        return Disagreement(
            text=pairing.texts[int(pairing.text_rows[column])].as_py(),
            label=pairing.sets.name(truth),
            answers=[
                GivenAnswer(
                    session=run.name,
                    label=pairing.sets.name(code),
                    confidence=sure,
                    right=bool(code == truth),
                )
                for run, code, sure in given
            ],
        )
