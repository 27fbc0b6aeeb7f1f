"""What a sample of a column's values says about its content."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from textclf.data.spelling import label_key

TRUE = frozenset({"1", "true", "yes", "y", "t", "x", "✓", "✔"})
FALSE = frozenset({"0", "false", "no", "n", "f"})
UNKNOWN = "-1"
NOT_A_NUMBER = frozenset({"nan", "na", "n/a", "#n/a", "<na>", "null", "none", "?", "-", "\\n"})
NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b|.{0,24}\d:\d\d:\d\d")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LIST = re.compile(r"""[\[{(]\s*(?:["'{].*|[-\d\s,.]*)(?:[\]})]|…)""", re.DOTALL)
_ENOUGH_CHARACTERS = 200


def word_count(value: str) -> float:
    """Words with a letter in them; in scripts written without spaces, two characters count as one."""
    value = value[:_ENOUGH_CHARACTERS]
    return len(re.findall(r"[^\W\d_]\S*", value)) + len(_UNSPACED.findall(value)) / 2


class Profile:
    def __init__(self, name: str, cells: Iterable[str | None]) -> None:
        self.name = name
        self.cells = [
            cell.strip() if len(cell) <= _ENOUGH_CHARACTERS else cell[:_ENOUGH_CHARACTERS].strip() + "…"
            for cell in (cell or "" for cell in cells)
        ]
        self.values = [cell for cell in self.cells if cell]

    @cached_property
    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for value, count in Counter(self.values).items():
            counts[label_key(value)] += count
        return counts

    @property
    def filled(self) -> float:
        return len(self.values) / max(1, len(self.cells))

    @property
    def repetition(self) -> float:
        """The share of values that occur more than once: the chance that a new one was seen before."""
        return sum(count for count in self.counts.values() if count > 1) / max(1, len(self.values))

    @cached_property
    def words(self) -> float:
        return sum(map(word_count, self._few)) / max(1, len(self._few))

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.values)) / max(1, len(self.values))

    @cached_property
    def is_numeric(self) -> bool:
        return self._mostly(NUMBER.fullmatch(value) for value in self._few)

    @cached_property
    def has_digits(self) -> bool:
        return self._mostly(re.search(r"\d", value) for value in self._few)

    @cached_property
    def is_date(self) -> bool:
        return self.words < 4 and self._mostly(_DATE.match(value) for value in self._few)

    @cached_property
    def is_list(self) -> bool:
        return self._mostly(_LIST.fullmatch(value) for value in self._few)

    @property
    def is_flag(self) -> bool:
        """Yes or no, but for slips. An empty column counts, since a rare label may never be ticked."""
        flags = sum(self.counts[key] for key in TRUE | FALSE | {UNKNOWN})
        three_way = min(self.counts["1"], self.counts["0"], self.counts[UNKNOWN]) > 0
        return flags >= 0.9 * len(self.values) and not three_way

    @property
    def is_prose(self) -> bool:
        varied = len(self.counts) >= 0.5 * len(self.values)
        return self.words >= (2.5 if varied else 5) and not (self.is_date or self.is_list)

    @property
    def is_categorical(self) -> bool:
        measured = self.is_numeric and len(self.counts) > 20 and any("." in key for key in self.counts)
        return self.repetition >= 0.5 and not (self.is_date or measured)

    @cached_property
    def _few(self) -> list[str]:
        return self.values[:: len(self.values) // 200 + 1]

    def _mostly(self, tests: Iterable[object]) -> bool:
        return bool(self._few) and sum(map(bool, tests)) >= 0.85 * len(self._few)
