"""A text a file."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from textclf.data import limits
from textclf.data.arrays import strings
from textclf.data.decoding import NotTextError, Text
from textclf.data.files import File
from textclf.data.formats.table import Batch, Table, as_cells, numbered
from textclf.data.job import Job, explained
from textclf.data.reading import Reading
from textclf.phrases import counted, listing

Document = tuple[File, str | None]  # A file and its class.
_BATCH_FILES = 256
_BINARY_STARTS = (b"%PDF-", b"PK\x03\x04")


def read_documents(name: str, documents: Sequence[Document], job: Job) -> Table:
    labelled = any(label for _, label in documents)
    columns = ("file", "text", "label") if labelled else ("file", "text")
    reading = Reading(format="a folder a class" if labelled else "a text a file", columns=columns)
    table = Table(name, job, reading, unit="file")
    if job.preview_rows and len(documents) > job.preview_rows:
        documents, table.cut_short = _some_of_each_class(documents, job.preview_rows), True
    table.batches = _batches(table, documents)
    return table


def _some_of_each_class(documents: Sequence[Document], count: int) -> list[Document]:
    classes: dict[str | None, list[int]] = {}
    for index, (_, label) in enumerate(documents):
        classes.setdefault(label, []).append(index)
    in_turn = [index for turn in zip_longest(*classes.values()) for index in turn if index is not None]
    return [documents[index] for index in sorted(in_turn[:count])]


def _batches(table: Table, documents: Sequence[Document]) -> Iterator[Batch]:
    guessed: list[str] = []
    empty: list[str] = []
    for start in range(0, len(documents), _BATCH_FILES):
        files, labels = zip(*documents[start : start + _BATCH_FILES], strict=True)
        texts = []
        for number, file in enumerate(files, start + 1):
            content, encoding = _read(file, table.job)
            if content is None:
                table.faults[number] = "not a text file"
            elif encoding and not encoding.startswith("utf") and not table.job.options.encoding:
                guessed.append(file.name)
            if not (content and content.strip()):
                empty.append(file.name)
            texts.append(content or "")
        cells = {
            "file": strings([file.name for file in files]),
            "text": strings(texts),
            "label": as_cells(labels),
        }
        yield Batch({name: cells[name] for name in table.reading.columns}, numbered(start + 1, len(files)))
    if guessed:
        what = f"{counted(len(guessed), 'file')} not in UTF-8 ({listing(guessed, most=3)})"
        table.job.note(f"Guessed the encoding of {what}. Set one with --encoding.")
    if empty:
        table.job.note(f"There is no text in {listing(empty, most=8)}.")


def _read(file: File, job: Job) -> tuple[str | None, str | None]:
    with explained(f"Cannot read {file.name}"):
        limits.check_cell(file.path.stat().st_size, file.name)
        try:
            text = Text(file, job)
            content = text.read()
        except NotTextError:
            return None, None
    is_binary = text.head.startswith(_BINARY_STARTS) or text.is_binary
    return None if is_binary else content, text.encoding
