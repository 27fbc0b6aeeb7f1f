"""Going through texts in pieces small enough to stop between, and sampling sets too large for that."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from textclf.cancelling import Cancelled, stop_if
from textclf.data import Dataset
from textclf.data.arrays import Indices, Strings, chunks, keep, to_numpy
from textclf.data.sampling import stratified_sample

BLOCK_BYTES = 2**20


def blocks(texts: Strings, cancelled: Cancelled) -> Iterator[Strings]:
    for chunk in chunks(texts):
        rows = max(1, len(chunk) * BLOCK_BYTES // chunk.nbytes)
        for start in range(0, len(chunk), rows):
            stop_if(cancelled)
            yield chunk.slice(start, rows)


def text_start(texts: Strings, row: int, characters: int) -> str:
    """The start of one text, at a cost that does not grow with the rest of it."""
    start = texts[row].as_buffer()[: 4 * characters]
    return str(start.to_pybytes(), "utf-8", "ignore")[:characters]


@dataclass(frozen=True)
class Sample:
    rows: Indices  # In file order.
    texts: Strings
    population: int

    @staticmethod
    def of(dataset: Dataset, rows: Indices, most_bytes: int) -> "Sample":
        """All of `rows`, or as many as fit in about `most_bytes`, in the classes' proportions."""
        size = int(to_numpy(pc.binary_length(dataset.texts))[rows].sum())
        count = max(1, len(rows) * most_bytes // max(size, 1))
        chosen = rows[stratified_sample(dataset.hashes[rows], dataset.targets[rows], count)]
        wanted = np.zeros(len(dataset), bool)
        wanted[chosen] = True
        return Sample(chosen, keep(dataset.texts, wanted), len(rows))
