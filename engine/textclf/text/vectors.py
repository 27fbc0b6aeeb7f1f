"""Pretrained word vectors, from the text formats of GloVe, word2vec and fastText."""

import io
import zipfile
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from textclf.data.arrays import strings
from textclf.downloads.fetching import cached_file, download
from textclf.errors import DataError
from textclf.sessions.events import Phase

GLOVE_REPOSITORY = "stanfordnlp/glove"
GLOVE_NAMES = {
    **{f"glove.6B.{width}d": "glove.6B.zip" for width in (50, 100, 200, 300)},
    **{f"glove.twitter.27B.{width}d": "glove.twitter.27B.zip" for width in (25, 50, 100, 200)},
    "glove.42B.300d": "glove.42B.300d.zip",
    "glove.840B.300d": "glove.840B.300d.zip",
}
BLOCK_LINES = 10_000
_ADVICE = "Give a GloVe, word2vec or fastText file in text format: a word and its numbers on each line."


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    table: NDArray[np.float16]  # Text formats hold about as many digits as this does.


def locate_vectors(reference: str) -> str:
    """A GloVe name as it is, or the absolute form of PATH or ARCHIVE.zip:MEMBER."""
    if reference in GLOVE_NAMES:
        return reference
    path, member = _parse(reference)
    if not path.is_file():
        advice = f"Give a file, or a name such as {', '.join(list(GLOVE_NAMES)[:4])}."
        raise DataError("No such vectors file", str(path), advice)
    return f"{path.absolute()}:{member}" if member else str(path.absolute())


def fetch_vectors(reference: str) -> Generator[Phase, None, tuple[Path, str]]:
    """The file, downloaded first if need be, and the member of it if it is an archive."""
    if reference not in GLOVE_NAMES:
        return _parse(reference)
    archive = GLOVE_NAMES[reference]
    if not cached_file(GLOVE_REPOSITORY, archive):
        advice = (
            f"Give a file with --set vectors=PATH, or run `textclf-tui fetch {reference}` on a login node."
        )
        yield from download(GLOVE_REPOSITORY, archive, shown_as=reference, advice=advice)
    path = cached_file(GLOVE_REPOSITORY, archive)
    assert path
    return path, f"{reference}.txt"


def read_vectors(path: Path, member: str, normalise: Callable[[str], str]) -> Vectors:
    """Of words that `normalise` makes alike, the first is kept: these files put common words first."""
    try:
        with _open(path, member) as file:
            blocks = list(_read_blocks(file, path.name))
    except (OSError, EOFError, zipfile.BadZipFile) as error:
        raise DataError("Cannot read the vectors", f"{path}: {error}", _ADVICE) from None
    first: dict[str, int] = {}
    for row, word in enumerate(chain.from_iterable(block.words for block in blocks)):
        first.setdefault(normalise(word), row)
    table = np.concatenate([block.table for block in blocks])
    return Vectors(list(first), table[list(first.values())])


def _parse(reference: str) -> tuple[Path, str]:
    archive, separator, member = reference.partition(".zip:")
    return Path(archive + ".zip" if separator else reference).expanduser(), member


@contextmanager
def _open(path: Path, member: str) -> Iterator[IO[str]]:
    if path.suffix.lower() != ".zip":
        with path.open("rb") as raw:
            codec = fsspec.compression.compr[fsspec.utils.infer_compression(path.name)]
            yield io.TextIOWrapper(codec(raw, mode="rb"), "utf-8-sig", "replace")
        return
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        tables = [name for name in names if "readme" not in name.lower()]
        if member not in names and (member or len(tables) != 1):
            advice = f"Choose with vectors={path}:NAME."
            raise DataError("Which vectors?", f"{path.name} holds {', '.join(tables) or 'no file'}", advice)
        yield io.TextIOWrapper(archive.open(member or tables[0]), "utf-8-sig", "replace")


def _read_blocks(file: IO[str], name: str) -> Iterator[Vectors]:
    lines = ((number, line.rstrip(" \t\r\n")) for number, line in enumerate(file, 1) if line.strip())
    first = next(lines, (1, ""))
    fields = first[1].split()
    if len(fields) == 2 and all(field.isdecimal() for field in fields):  # word2vec's "COUNT WIDTH" line.
        width = int(fields[1])
        first = next(lines, (2, ""))
    else:
        width = len(fields) - 1
    rows = chain([first], lines)
    while block := list(islice(rows, BLOCK_LINES)):
        vectors = _parse_lines([line for _, line in block], width)
        if vectors is None:
            number = next(number for number, line in block if _parse_lines([line], width) is None)
            cause = f"line {number:,} of {name} is not a word and {width if width > 0 else 'its'} numbers"
            raise DataError("Cannot read the vectors", cause, _ADVICE)
        yield vectors


def _parse_lines(lines: list[str], width: int) -> Vectors | None:
    if width < 1:
        return None
    # Split from the right, because a few of GloVe's words hold spaces.
    fields = pc.ascii_split_whitespace(strings(lines), max_splits=width, reverse=True)
    try:
        numbers = pc.list_slice(fields, 1).flatten().cast(pa.float32())
    except pa.ArrowInvalid:
        return None
    if len(numbers) != len(lines) * width:
        return None
    table = np.frombuffer(numbers.buffers()[1], np.float32, len(numbers)).reshape(-1, width)
    if not (np.abs(table) <= np.finfo(np.float16).max).all():
        return None
    return Vectors(pc.list_slice(fields, 0, 1).flatten().to_pylist(), table.astype(np.float16))
