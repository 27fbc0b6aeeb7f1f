"""CSV, TSV and their kin.

pyarrow parses fast, but loses rows silently around stray quotes and knows no line numbers. So a regular
expression passes it the runs of records that are beyond doubt, and the rest are repaired or refused here.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from textclf.data import limits, names
from textclf.data.arrays import to_numpy
from textclf.data.decoding import Text
from textclf.data.formats.dialect import SAMPLE_ROWS, guess_dialect, usual_width
from textclf.data.formats.header import Row, expected_names, filled, find_start, is_known_name
from textclf.data.formats.lines import read_lines
from textclf.data.formats.records import NOTHING, Dialect, Record
from textclf.data.formats.table import Batch, Table, excerpt, numbered
from textclf.data.job import Job
from textclf.data.reading import Reading
from textclf.data.spelling import label_key
from textclf.phrases import counted

_BLANK_LINES = re.compile(rb"[\r\n]*\n")


def read_delimited(text: Text, suffix: str, job: Job) -> Table:
    blocks = text.line_blocks()
    head = b"".join(islice(blocks, 2))  # The first alone may hold only the line before a long one.
    if _is_quoted_twice(head) and not job.options.quoting:
        job.note(f"{text.name}: each whole row is in quotes, which were removed.")
        head, blocks = _unquoted(head), map(_unquoted, blocks)
    dialect = guess_dialect(head, suffix, job)
    records = list(islice(dialect.records(head), SAMPLE_ROWS))
    rows = [record.cells for record in records]
    if dialect.delimiter is None and _is_plain_text(rows, suffix, job):
        return read_lines(text, job, chain([head], blocks))

    start = find_start(rows, text.name, job) if rows else None
    header = rows[start.row] if start and start.header else None
    above, body_row = (start.row, start.row + start.header) if start else (0, 0)
    offsets = [0, *(record.end for record in records)]
    cells = _header_cells(header, rows[body_row:])
    limits.check_columns(len(cells), text.name)
    reading = Reading(
        format="csv",
        delimiter=dialect.delimiter,
        quoting=dialect.quoting,
        header=header is not None,
        skip_rows=text.first_line - 1 + head.count(b"\n", 0, offsets[above]),
        columns=tuple(names.column_names(cells)),
    )
    if dialect.quoting != "double" and not job.options.quoting:
        how = {"none": "ordinary text", "single": "single quotes", "backslash": "escaped by backslashes"}
        job.note(f"{text.name}: quotes are read as {how[dialect.quoting]}. Change that with --quoting.")
    table = Table(text.name, job, reading)
    first_line = text.first_line + head.count(b"\n", 0, offsets[body_row])
    table.batches = _Parser(table, dialect, first_line).batches(chain([head[offsets[body_row] :]], blocks))
    return table


def _is_quoted_twice(head: bytes) -> bool:
    """A spreadsheet that opened a CSV as one column saves each row, the header too, as one quoted cell."""
    header = re.match(rb'"([\w ]*(?:[,;][\w ]*)+)"\r?\n', head)
    return bool(header and sum(map(names.is_usual_column, re.split("[,;]", header[1].decode()))) > 1)


def _unquoted(block: bytes) -> bytes:
    return re.sub(rb'(?m)^"(.*)"(?=\r?$)', lambda row: row[1].replace(b'""', b'"'), block)


def _is_plain_text(rows: list[Row], suffix: str, job: Job) -> bool:
    """One column in a file that does not claim to be a table: quotes and the first line are just text."""
    options = job.options
    if suffix in (".csv", ".tsv") or options.format or options.header or options.quoting:
        return False
    first = rows[0][0] if rows else ""
    named = is_known_name(first, set()) and names.is_one_of(first, names.TEXT)
    return not (named or label_key(first[:200]) in expected_names(job)) or options.header is False


def _header_cells(header: Row | None, body: list[Row]) -> Row:
    """One cell for each column, blank where it has no name."""
    width = usual_width(body)
    if header is None:
        full = [row for row in body if filled(row) > 1]
        return [""] * (usual_width(full) if full else width)
    body = [row for row in body if filled(row)]
    if width > len(header) and not any(filled(row[len(header) :]) for row in body):
        return header + [""] * (width - len(header))
    row_names = {row[0] for row in body if len(row) == len(header) + 1 and " " not in row[0]}
    if len(row_names) == len(body) > 2:  # R names every column but the first, which names the rows.
        return ["", *header]
    return header


class _Parser:
    def __init__(self, table: Table, dialect: Dialect, first_line: int) -> None:
        self.table = table
        self.dialect = dialect
        self.line = first_line
        self.columns = list(table.reading.columns)
        self.width = len(self.columns)
        self.standard_run = dialect.standard_run(self.width)
        named = [at for at, name in enumerate(self.columns) if not names.is_unnamed(name)]
        self.needed = named[-1] + 1 if named else self.width

    def batches(self, blocks: Iterator[bytes]) -> Iterator[Batch]:
        pending, tried = b"", 0
        block = next(blocks)
        for following in chain(blocks, [None]):
            pending += block
            block = following or b""
            if following is None and self.width > 1:  # Blank lines after the last row are not rows.
                end = pending.find(b"\n", len(pending.rstrip()))
                pending = pending[: end + 1] if pending.strip() or self.dialect.delimiter == "\t" else b""
            if following is None or len(pending) >= min(2 * tried, limits.CELL_BYTES):
                batch, used = self._read(pending, following is None)
                if batch:
                    yield batch
                pending = pending[used:]
                tried = len(pending)  # A cell that spans many blocks is scanned again only as it doubles.
                limits.check_cell(tried, f"line {self.line} of {self.table.name}")

    def _read(self, block: bytes, last_block: bool) -> tuple[Batch | None, int]:
        first_line = self.line
        for fast_run in (self.standard_run, NOTHING):
            self.line = first_line
            for lines in self.table.repairs.values():
                del lines[bisect_left(lines, first_line) :]
            standard, used = self._standardise(block, last_block, fast_run)
            batch = self._parse(standard) if standard else None
            if not (batch and self.line - first_line > len(batch) and self._may_hold_rows(batch)):
                break
        return batch, used

    def _may_hold_rows(self, batch: Batch) -> bool:
        """Whether a cell looks like rows between stray quotes, so that each record needs a closer look."""
        pattern = self.dialect.swallowing
        found = (pc.any(pc.match_substring_regex(cells, pattern)).as_py() for cells in batch.cells.values())
        return bool(pattern) and any(found)

    def _standardise(self, block: bytes, last_block: bool, fast_run: re.Pattern[bytes]) -> tuple[bytes, int]:
        """As much of the block as is complete, rewritten as standard CSV with the same line numbers."""
        pieces, at = [], 0
        line, counted_to = self.line, 0
        while True:
            run = fast_run.match(block, at)
            assert run
            pieces.append(run[0])
            at = run.end()
            if blank := _BLANK_LINES.match(block, at):
                pieces.append(self.dialect.standard_record([""] * self.width) * blank[0].count(b"\n"))
                at = blank.end()
            elif at < len(block) and (record := self.dialect.record(block, at, last_block)):
                line, counted_to = line + block.count(b"\n", counted_to, at), at
                cut_off = last_block and record.end == len(block)
                cells = self._repair(record, block[at : record.end], line, cut_off)
                pieces.append(self.dialect.standard_record(cells))
                at = record.end
            else:
                return b"".join(pieces), at

    def _repair(self, record: Record, source: bytes, line: int, is_last: bool) -> Row:
        cells, width = record.cells, self.width
        unclosed = is_last and source.count(b'"') % 2 and width > 1
        if record.misquoted and (len(cells) != width or unclosed):
            problem = "a quote is not closed", "has a quote that is not closed"
            advice = "Close it, read quotes as text with --quoting none"
        elif filled(cells[width:]):
            problem = "too many cells", f"has {counted(len(cells), 'cell')} where {width} are expected"
            advice = f"Put quotes around a text that holds {self.dialect.delimiter!r}"
        else:
            if record.misquoted:
                self.table.repairs["with a stray quote, read as text"].append(line)
            elif len(cells) > width:
                self.table.repairs["with extra empty cells"].append(line)
            elif len(cells) < self.needed and filled(cells):
                self.table.repairs["with too few cells, the missing ones read as empty"].append(line)
            return (cells + [""] * width)[:width]
        shown = excerpt(source[:400].decode(errors="ignore"))
        self.table.malformed(line, problem[0], f"{problem[1]}: {shown}", advice)
        return ["\n" * (source.count(b"\n") - 1)] + [""] * (width - 1)

    def _parse(self, standard: bytes) -> Batch:
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(standard),
            pyarrow.csv.ReadOptions(
                column_names=self.columns, block_size=len(standard) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=self.dialect.standard_delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(self.columns, pa.large_string()), check_utf8=False
            ),
        )
        lines = numbered(self.line, len(parsed))
        line_count = int(np.count_nonzero(np.frombuffer(standard, np.uint8) == ord("\n")))
        if line_count != len(parsed):
            breaks = np.sum([to_numpy(pc.count_substring(column, "\n")) for column in parsed.columns], axis=0)
            lines += np.cumsum(breaks) - breaks
        self.line += line_count
        return Batch(dict(zip(self.columns, parsed.columns, strict=True)), lines)
