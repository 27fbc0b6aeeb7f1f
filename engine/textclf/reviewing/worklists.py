"""Lists of rows to go through. An edit marks a row as dealt with, and never moves it."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Indices, Mask
from textclf.data.sampling import label_pairs
from textclf.edits.labelling import Labelling


class Worklist:
    """A place is a position in the list. The place after the last is its end, where there is no row."""

    def __init__(self, rows: Indices) -> None:
        self.rows = rows
        self.open: Mask = np.ones(len(rows), bool)  # Not dealt with yet, as of the last `follow`.

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def left(self) -> int:
        return int(np.count_nonzero(self.open))

    def follow(self, labelling: Labelling) -> None:
        self.open = ~labelling.dropped[self.rows]

    def next_open(self, place: int) -> int:
        rest = self.open[place + 1 :]
        return place + 1 + int(rest.argmax()) if rest.any() else len(self)

    def after(self, place: int) -> int:
        """Where to go once the matter at this place is decided."""
        return self.next_open(place)

    def place_of(self, row: int) -> int | None:
        places = np.flatnonzero(self.rows == row)
        return int(places[0]) if len(places) else None


class Ranked(Worklist):
    """Rows that each want a label, or a second look at theirs. Only `urgent` ones count as left."""

    def __init__(self, rows: Indices, urgent: Indices | None = None) -> None:
        super().__init__(rows)
        self._urgent = np.ones(len(rows), bool) if urgent is None else np.isin(rows, urgent)

    @property
    def left(self) -> int:
        return int(np.count_nonzero(self.open & self._urgent))

    def follow(self, labelling: Labelling) -> None:
        self.open = ~(labelling.dropped | labelling.reviewed)[self.rows]


class GroupList(Worklist):
    """Copies, side by side. A group is open while its remaining rows differ in what `_keys` gives."""

    def __init__(
        self, rows: Indices, groups: Indices, similarities: NDArray[np.float64], splits: NDArray[np.int8]
    ) -> None:
        super().__init__(rows)
        self.groups, self.similarities, self._splits = groups, similarities, splits
        self._open_groups: Mask = np.ones(len(similarities), bool)

    @property
    def left(self) -> int:
        return int(np.count_nonzero(self._open_groups))

    def follow(self, labelling: Labelling) -> None:
        remaining = ~labelling.dropped[self.rows]
        counted = remaining & self._counted(labelling)
        groups, keys = self.groups[counted], self._keys(labelling)[counted]
        self._open_groups[:] = False
        self._open_groups[groups[1:][(groups[1:] == groups[:-1]) & (keys[1:] != keys[:-1])]] = True
        self.open = self._open_groups[self.groups] & remaining

    def after(self, place: int) -> int:
        return self.next_open(int(np.searchsorted(self.groups, self.groups[place], "right")) - 1)

    def spare(self, labelling: Labelling, place: int | None) -> tuple[Indices, Indices]:
        """The rows to drop, and those whose text is to be left once, in one group or else in all.

        The row at `place` is kept, or else the first of each group.
        """
        wanted = self.open if place is None else self.open & (self.groups == self.groups[place])
        places = np.flatnonzero(wanted)
        kept = np.isin(places, self._keepers(places, place))
        rows, hashes = self.rows[places], labelling.source.hashes[self.rows[places]]
        is_copy = np.isin(hashes, hashes[kept])
        return rows[~is_copy], rows[kept & np.isin(hashes, hashes[is_copy & ~kept])]

    def _keepers(self, places: Indices, chosen: int | None) -> Indices:
        return places[np.diff(self.groups[places], prepend=-1) > 0] if chosen is None else np.array([chosen])

    def _counted(self, labelling: Labelling) -> Mask:
        return np.ones(len(self), bool)

    def _keys(self, labelling: Labelling) -> NDArray[Any]:
        raise NotImplementedError


class Duplicates(GroupList):
    def _keys(self, labelling: Labelling) -> NDArray[Any]:
        return self.rows


class NearDuplicates(GroupList):
    def _keys(self, labelling: Labelling) -> NDArray[Any]:
        return labelling.source.hashes[self.rows]


class Overlaps(GroupList):
    """The rows of a group's earliest split are the leak, and the others are scored on."""

    def _keys(self, labelling: Labelling) -> NDArray[Any]:
        return self._is_later

    def _keepers(self, places: Indices, chosen: int | None) -> Indices:
        return np.compress(self._is_later[places], places)

    @cached_property
    def _is_later(self) -> Mask:
        return np.greater(self._splits, self._splits[np.searchsorted(self.groups, self.groups, "right") - 1])


class Conflicts(GroupList):
    def _counted(self, labelling: Labelling) -> Mask:
        return labelling.labelled[self.rows]

    def _keys(self, labelling: Labelling) -> NDArray[Any]:
        """Each class draws a number, and a row's key is the sum of its labels'."""
        places, labels = label_pairs(labelling.targets[self.rows])
        numbers = np.random.default_rng(0).random(len(labelling.labels) + 1)
        return np.bincount(places, numbers[labels], len(self))
