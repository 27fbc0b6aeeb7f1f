"""A text a line, with or without fastText's labels."""

import re
from collections.abc import Iterator

from textclf.data.arrays import strings
from textclf.data.decoding import Text, numbered_lines
from textclf.data.formats.table import Batch, Table, as_cells, numbered
from textclf.data.job import Job
from textclf.data.reading import Reading

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+(?:,\s)?|$)")


def read_lines(text: Text, job: Job, blocks: Iterator[bytes] | None = None) -> Table:
    batches = (
        Batch({"text": strings(lines)}, numbered(first, len(lines)))
        for first, lines in numbered_lines(blocks or text.line_blocks(), text.first_line)
    )
    return Table(text.name, job, Reading(format="lines", columns=("text",)), batches=batches)


def is_fasttext(head: bytes) -> bool:
    lines = [line for line in head[:100_000].decode(errors="ignore").split("\n") if line.strip()][:200]
    labelled = [line for line in lines if _FASTTEXT_LABEL.search(line)]
    in_a_table = any(
        re.search(r'__label__[^\s,]+,(?!__label__)\S|^"?(text|label)"?[,\t]', line) for line in lines
    )
    return len(labelled) >= max(1, 0.3 * len(lines)) and not in_a_table


def read_fasttext(text: Text, job: Job) -> Table:
    def batches() -> Iterator[Batch]:
        for first, lines in numbered_lines(text.line_blocks(), text.first_line):
            pieces = [_FASTTEXT_LABEL.split(line) for line in lines]
            cells = {
                "text": strings(["".join(piece[::2]) for piece in pieces]),
                "label": as_cells([piece[1::2] or None for piece in pieces]),
            }
            yield Batch(cells, numbered(first, len(lines)))

    return Table(text.name, job, Reading(format="fasttext", columns=("text", "label")), batches=batches())
