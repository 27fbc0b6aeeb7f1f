"""Where `predict` gets its texts and puts its answers: one out for each one in, a batch at a time."""

import os
import sys
from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import cast

import pyarrow as pa

from textclf.analysis.problem import ABSTAINS
from textclf.answers import Answers
from textclf.data import RowBatch, RowWriter, Source
from textclf.data.arrays import strings
from textclf.errors import DataError
from textclf.phrases import clip, counted
from textclf.prediction import Predictor
from textclf_tui.cli.console import note, print_json_lines, print_notices
from textclf_tui.cli.reasons import Reasons
from textclf_tui.display import percent, shown
from textclf_tui.wording.labels import label_text
from textclf_tui.wording.reasons import threshold_percent, thresholds_of

READ_BYTES = 1 << 20
SHOWN_CHARACTERS = 100
SHOWN_THRESHOLDS = 8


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


def print_answers(
    predictor: Predictor, batches: Iterable[RowBatch], as_json: bool, reasons: Reasons | None = None
) -> None:
    for batch, answers in _answered(predictor, batches):
        if as_json:
            records = answers.records()
            if not reasons:
                print_json_lines(records)
            for part in reasons.in_parts(batch.texts) if reasons else ():
                print_json_lines(
                    record | reason.record() for reason, record in zip(part, records, strict=False)
                )
        else:
            lines = _lines(predictor, answers, batch.texts)
            if not reasons:
                sys.stdout.writelines(lines)
            for part in reasons.in_parts(batch.texts) if reasons else ():
                sys.stdout.writelines(
                    line + reason.lines() for reason, line in zip(part, lines, strict=False)
                )
        sys.stdout.flush()


def _lines(predictor: Predictor, answers: Answers, texts: list[str]) -> Iterator[str]:
    rows = zip(answers.labels, answers.confidences.tolist(), texts, strict=True)
    for_a_person = sys.stdout.isatty()
    for row, (label, confidence, text) in enumerate(rows):
        name = label_text(label)
        if for_a_person and label is None and (thresholds := predictor.decision.thresholds):
            likeliest = answers.probabilities[row].argmax()
            name += f" {predictor.labels[likeliest]} < {threshold_percent(thresholds[likeliest])}"
        excerpt = clip(text, SHOWN_CHARACTERS) if for_a_person else text
        yield f"{shown(name)}\t{percent(confidence)}\t{shown(excerpt)}\n"


def write_answers(
    predictor: Predictor,
    batches: Iterable[RowBatch],
    output: str,
    source: Source | None,
    reasons: Reasons | None = None,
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
            table = answers.beside(batch.table)
            writer.write(reasons.beside(table, batch.texts) if reasons else table)
            rows += len(batch.texts)
    return rows


def _answered(predictor: Predictor, batches: Iterable[RowBatch]) -> Iterator[tuple[RowBatch, Answers]]:
    guesses = abstentions = 0
    _note_thresholds(predictor)
    for batch in batches:
        print_notices(*batch.notices)
        answers = predictor.answer(batch.texts)
        guesses += int((~answers.understood).sum())
        abstentions += int((answers.chosen == ABSTAINS).sum())
        yield batch, answers
    if abstentions:
        print_notices(
            f"The model abstained on {counted(abstentions, 'text')}: no label reached its threshold."
        )
    if guesses:
        print_notices(f"The model knows no word of {counted(guesses, 'text')}, and could only guess.")


def _note_thresholds(predictor: Predictor) -> None:
    print_notices(predictor.notice)
    if named := [f"{label} {threshold_percent(each)}" for label, each in thresholds_of(predictor).items()]:
        more = f" and {len(named) - SHOWN_THRESHOLDS:,} more" if len(named) > SHOWN_THRESHOLDS else ""
        note(f"Thresholds: {', '.join(named[:SHOWN_THRESHOLDS])}{more}")


def _decode(lines: bytes) -> list[str]:
    try:
        return [line.removesuffix("\r") for line in lines.decode("utf-8-sig").split("\n")]
    except UnicodeDecodeError:
        advice = "Give it with --file, which reads other encodings."
        raise DataError("Cannot read standard input", "it is not UTF-8", advice) from None
