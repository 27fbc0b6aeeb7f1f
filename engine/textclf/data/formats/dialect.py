"""Guessing the delimiter and the quoting from the start of a file."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from textclf.data import names
from textclf.data.formats.header import TOP_ROWS, expected_names, filled, is_known_name
from textclf.data.formats.records import Dialect, Record
from textclf.data.job import Job
from textclf.data.profile import Profile
from textclf.errors import SettingsError

SAMPLE_ROWS = 300
_DELIMITERS = ("\t", ",", ";", "|", "::", "\x01")
_BY_SUFFIX = {".csv": (",", ";"), ".tsv": ("\t",), ".tab": ("\t",), ".psv": ("|",)}
_BY_NAME = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


def named_character(given: str) -> str:
    return _BY_NAME.get(given.lower(), given)


def guess_dialect(head: bytes, suffix: str, job: Job) -> Dialect:
    """`head` is whole lines. A delimiter of None means that the file has one column."""
    options = job.options
    delimiter: str | None
    if options.delimiter:
        delimiter = named_character(options.delimiter)
        if re.search('["\r\n]', delimiter):
            raise SettingsError("Unusable delimiter", repr(delimiter), "Use no quote or line end in it.")
    elif declared := re.match(rb'"?sep=([^"\r\n])"?\r?\n', head):
        delimiter = declared[1].decode()
    else:
        delimiter = _guess_delimiter(head, suffix, job)
    if options.quoting:
        return Dialect(delimiter, options.quoting)
    dialect = Dialect(delimiter, "double", *_row_shape(head, delimiter))
    return replace(dialect, quoting=_guess_quoting(head, dialect))


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells; the smallest on a tie, since stray delimiters only add cells."""
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths, key=lambda width: (widths[width], width > 1, -width), default=1)


def _guess_delimiter(head: bytes, suffix: str, job: Job) -> str | None:
    expected = expected_names(job)
    scores = {}
    for delimiter in _DELIMITERS:
        if delimiter.encode() in head:
            dialect = Dialect(delimiter, job.options.quoting or "double")
            rows = [record.cells for record in islice(dialect.records(head), SAMPLE_ROWS)]
            rows = [row for row in rows if filled(row)]
            scores[delimiter] = _table_score(rows, delimiter, suffix, expected)
    best = max(scores, key=lambda delimiter: scores[delimiter], default=None)
    if best and scores[best] > 0:
        return best
    return " " if _starts_with_labels(head) else None


def _starts_with_labels(head: bytes) -> bool:
    """Lines such as '1 a fine film' or 'LOC:city Where is it'. A plain word could just be the text's own."""
    lines = [line for line in head.split(b"\n", 10 * SAMPLE_ROWS)[:-1] if line.strip()]
    found = [re.match(rb"(-?\d{1,2}|[A-Z]+:[a-z]+) \S", line) for line in lines]
    firsts = Profile("", (match[1].decode() for match in found if match))
    return len(lines) >= 10 and all(found) and firsts.repetition > 0.9


def _table_score(rows: list[list[str]], delimiter: str, suffix: str, expected: set[str]) -> float:
    """How much the rows look like a table, and not like sentences that happen to hold the delimiter."""
    divided = [row for row in rows if len(row) > 1]
    if not divided:
        return 0
    width = usual_width(divided)
    regular = [row for row in divided if len(row) == width]
    regularity = len(regular) / len(rows)
    promised = delimiter in _BY_SUFFIX.get(suffix, ())
    for at, row in enumerate(rows[:TOP_ROWS]):
        heads_a_table = at == 0 or sum(len(below) > 1 for below in rows[at:]) > 0.6 * len(rows[at:])
        if heads_a_table and _is_header(row, expected, at == 0):
            return 4 + regularity
    if len(rows[0]) == 1 and is_known_name(rows[0][0], expected) and names.mentions(rows[0][0], names.BODY):
        return 0
    if len(divided) < (0.5 if promised else 0.75) * len(rows):
        return 0
    edges = (Profile("", (row[at] for row in divided)) for at in (0, -1))
    labels = [edge for edge in edges if edge.is_categorical and edge.words < 4 and edge.filled > 0.5]
    punctuation = delimiter in ",;"
    spaced = sum(row[1].startswith(" ") or not row[1] for row in divided) > 0.6 * len(divided)
    if punctuation and spaced:  # 'Hello,' repeats as a label does, but is written as a word of a sentence.
        labels = [edge for edge in labels if len(edge.counts) > 1 and (promised or not _are_words(edge))]
    could_be_chance = punctuation and (spaced or not (promised or len(regular) == len(rows) > 4))
    if not labels and (could_be_chance or regularity < (0.5 if promised else 0.8)):
        return 0
    tie_break = 0.1 * promised + 0.2 * (delimiter == "\t") - 0.3 * (punctuation and spaced)
    return regularity + 0.5 * bool(labels) + tie_break


def _are_words(edge: Profile) -> bool:
    return all(value[0].isupper() and not value.isupper() for value in edge.values) or any(
        value[-1] in ".!?" for value in edge.values
    )


def _is_header(row: list[str], expected: set[str], is_first: bool) -> bool:
    known = sum(is_known_name(cell, expected) for cell in row)
    brief = all(len(cell.split()) <= 3 and not re.search(r"[,;|\t]|[.!]$", cell) for cell in row)
    if len(row) < 2 or max(map(len, row)) > 300:
        return False
    return known >= 2 or (known == 1 and is_first and brief)


def _guess_quoting(head: bytes, dialect: Dialect) -> str:
    delimiter = dialect.delimiter

    def parse(quoting: str) -> list[Record]:
        return list(islice(replace(dialect, quoting=quoting).records(head, False), 10 * SAMPLE_ROWS))

    def faults(records: list[Record]) -> int:
        width = usual_width([record.cells for record in records])
        return sum(r.misquoted or (len(r.cells) != width and any(r.cells)) for r in records)

    standard = parse("double")
    if b'\\"' in head and faults(parse("backslash")) < faults(standard):
        return "backslash"
    if b"'" in head and not any(record.quoted for record in standard):
        single = parse("single")
        always = sum(bool(record.quoted) for record in single) >= max(2, 0.9 * len(single))
        if delimiter and any(r.quoted for r in single) and (always or faults(single) * 2 < faults(standard)):
            return "single"
    if b'"' not in head or not delimiter:
        return "double"
    bare = parse("none")
    # A writer that quotes at all quotes every cell that holds a quote, so bare ones show that it does not.
    stray = sum(r.misquoted or (not r.quoted and '"' in "".join(r.cells)) for r in standard)
    proper = sum(bool(record.quoted) and not record.misquoted for record in standard)
    needed = faults([record._replace(misquoted=False) for record in standard]) < faults(bare)
    return "none" if stray and stray >= proper and not needed and not _all_wrapped(bare) else "double"


def _all_wrapped(bare: list[Record]) -> bool:
    wrapped = sum(any(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in r.cells) for r in bare)
    return wrapped > 0.8 * len(bare)


def _row_shape(head: bytes, delimiter: str | None) -> tuple[int, tuple[str, ...]]:
    """The usual number of cells on a line, and the short cells that repeat, with quotes taken as text."""
    rows = [record.cells for record in islice(Dialect(delimiter, "none").records(head), SAMPLE_ROWS)]
    width = usual_width(rows)
    cells = Counter(cell for row in rows if len(row) == width for cell in row if 0 < len(cell) < 60)
    repeated = (cell for cell, count in cells.most_common(200) if count > 1)
    return width, tuple(cell for cell in repeated if cell == cell.strip() and cell.isprintable())
