"""Where `predict` gets its texts and puts its answers: one out for each one in, a batch at a time."""

import os
import sys
from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import cast

import pyarrow as pa

from textclf.answers import Answers
from textclf.data import RowBatch, RowWriter, Source
from textclf.data.arrays import strings
from textclf.data.reading import clip, counted
from textclf.errors import DataError
from textclf.prediction import Predictor
from textclf_tui.cli.console import note, print_json_lines
from textclf_tui.cli.narration import label_text
from textclf_tui.display import percent, shown

READ_BYTES = 1 << 20
SHOWN_CHARACTERS = 100


def batch_of(texts: list[str]) -> RowBatch:
    return RowBatch(texts, pa.table({"text": strings(texts)}))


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
    for batch, answers in _answered(predictor, batches):
        if as_json:
            print_json_lines(answers.records())
        else:
            lines = zip(answers.labels, answers.confidences.tolist(), batch.texts, strict=True)
            sys.stdout.writelines(
                f"{shown(label_text(label))}\t{percent(confidence)}\t{shown(clip(text, SHOWN_CHARACTERS))}\n"
                for label, confidence, text in lines
            )
        sys.stdout.flush()


def write_answers(
    predictor: Predictor, batches: Iterable[RowBatch], output: str, source: Source | None
) -> int:
    """Returns the number of rows written."""
    target = Path(output).expanduser()
    if not source and target.exists() and os.path.samestat(target.stat(), os.fstat(0)):
        raise DataError("The output would overwrite an input", output, "Choose another name for it.")
    rows = 0
    # The data that the model was trained on is an input too: `resume` needs it, and it may be the only copy.
    inputs = [name for each in (source, predictor.session.manifest.source) if each for name in each.names]
    with RowWriter(output, Source(data=tuple(inputs))) as writer:
        for batch, answers in _answered(predictor, batches):
            writer.write(answers.beside(batch.table))
            rows += len(batch.texts)
    return rows


def _answered(predictor: Predictor, batches: Iterable[RowBatch]) -> Iterator[tuple[RowBatch, Answers]]:
    guesses = 0
    for batch in batches:
        for notice in batch.notices:
            note(f"Notice: {notice}")
        answers = predictor.answer(batch.texts)
        guesses += int((~answers.understood).sum())
        yield batch, answers
    if guesses:
        note(f"Notice: The model knows no word of {counted(guesses, 'text')}, and could only guess.")


def _decode(lines: bytes) -> list[str]:
    try:
        return [line.removesuffix("\r") for line in lines.decode("utf-8-sig").split("\n")]
    except UnicodeDecodeError:
        advice = "Give it with --file, which reads other encodings."
        raise DataError("Cannot read standard input", "it is not UTF-8", advice) from None
