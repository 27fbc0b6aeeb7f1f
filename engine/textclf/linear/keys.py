"""Numbering 64-bit keys with an open-addressed hash table."""

import numpy as np
from numpy.typing import NDArray

from textclf.linear.compiling import inlined, kernel
from textclf.linear.lanes import prefetch

Keys = NDArray[np.int64]
Ids = NDArray[np.int32]
ABSENT = -1


class KeyIndex:
    """Numbers the distinct keys in order of first appearance."""

    def __init__(self, keys: Keys, slots_a_key: int = 2) -> None:
        self._slots = np.full(1 << (slots_a_key * len(keys)).bit_length(), ABSENT, np.int32)
        self.ids = np.empty(len(keys), np.int32)  # Of each key given.
        distinct, firsts = np.empty_like(keys), np.empty_like(keys)
        count = _insert(self._slots, distinct, keys, self.ids, firsts)
        self.keys, self.firsts = distinct[:count].copy(), firsts[:count].copy()

    def find(self, keys: Keys) -> Ids:
        ids = np.empty(len(keys), np.int32)
        _find(self._slots, self.keys, keys, ids)
        return ids


@inlined
def _slot_of(slots: Ids, distinct: Keys, key: int) -> int:
    mask = len(slots) - 1
    slot = (key >> 32) & mask
    while slots[slot] != ABSENT and distinct[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@inlined
def _look_ahead(slots: Ids, distinct: Keys, keys: Keys, place: int) -> None:
    if place + 32 < len(keys):
        prefetch(slots, (keys[place + 32] >> 32) & (len(slots) - 1))
        prefetch(distinct, slots[(keys[place + 16] >> 32) & (len(slots) - 1)])


@kernel
def _insert(slots: Ids, distinct: Keys, keys: Keys, ids: Ids, firsts: Keys) -> int:
    count = 0
    for place in range(len(keys)):
        _look_ahead(slots, distinct, keys, place)
        slot = _slot_of(slots, distinct, keys[place])
        if slots[slot] == ABSENT:
            slots[slot], distinct[count], firsts[count] = count, keys[place], place
            count += 1
        ids[place] = slots[slot]
    return count


@kernel
def _find(slots: Ids, distinct: Keys, keys: Keys, ids: Ids) -> None:
    for place in range(len(keys)):
        _look_ahead(slots, distinct, keys, place)
        ids[place] = slots[_slot_of(slots, distinct, keys[place])]
