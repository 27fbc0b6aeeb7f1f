"""Where `predict` gets its texts and puts its answers: one out for each one in, a batch at a time."""

import os
import sys
from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import cast

from textclf.data import RowBatch, RowWriter, Source
from textclf.data.reading import counted
from textclf.errors import DataError
from textclf.prediction import Predictor
from textclf.prediction_table import with_answers
from textclf.sessions.events import Prediction
from textclf_tui.cli.console import note, print_json
from textclf_tui.cli.narration import label_text
from textclf_tui.display import percent, shown

READ_BYTES = 1 << 20
SHOWN_CHARACTERS = 100


def typed_lines() -> Iterator[list[str]]:
    """The whole lines that standard input has ready, so that a person or program can wait for each answer."""
    if sys.stdin.isatty():
        note("Type a text a line; Ctrl-D ends.")
    stream, unfinished = cast(BufferedReader, sys.stdin.buffer), bytearray()
    while block := stream.read1(READ_BYTES):
        whole, newline, rest = block.rpartition(b"\n")
        if newline:
            yield _decode(bytes(unfinished) + whole)
            unfinished.clear()
        unfinished += rest
    if unfinished:
        yield _decode(bytes(unfinished))


def print_answers(predictor: Predictor, batches: Iterable[RowBatch], as_json: bool) -> None:
    for batch, predictions in _answered(predictor, batches):
        for text, prediction in zip(batch.texts, predictions, strict=True):
            if as_json:
                print_json(prediction.model_dump(exclude_none=True))
            else:
                label = shown(label_text(prediction.label))
                clipped = text if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 1] + "…"
                print(label, percent(prediction.confidence), shown(clipped), sep="\t")
        sys.stdout.flush()


def write_answers(
    predictor: Predictor, batches: Iterable[RowBatch], output: str, source: Source | None
) -> int:
    """Returns the number of rows written."""
    target = Path(output).expanduser()
    if not source and target.exists() and os.path.samestat(target.stat(), os.fstat(0)):
        raise DataError("The output would overwrite an input", output, "Choose another name for it.")
    rows = 0
    with RowWriter(output, source) as writer:
        for batch, predictions in _answered(predictor, batches):
            writer.write(with_answers(batch.table, predictions, predictor.decision.problem))
            rows += len(predictions)
    return rows


def _answered(
    predictor: Predictor, batches: Iterable[RowBatch]
) -> Iterator[tuple[RowBatch, list[Prediction]]]:
    guesses = 0
    for batch in batches:
        for notice in batch.notices:
            note(f"Notice: {notice}")
        predictions = predictor.predict(batch.texts)
        guesses += sum(prediction.warning is not None for prediction in predictions)
        yield batch, predictions
    if guesses:
        note(f"Notice: The model knows no word of {counted(guesses, 'text')}, and could only guess.")


def _decode(lines: bytes) -> list[str]:
    try:
        return [line.removesuffix("\r") for line in lines.decode("utf-8-sig").split("\n")]
    except UnicodeDecodeError:
        advice = "Give it with --file, which reads other encodings."
        raise DataError("Cannot read standard input", "it is not UTF-8", advice) from None
