"""Spreadsheets."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textclf.data import names
from textclf.data.arrays import Strings, scalar
from textclf.data.files import File, first_bytes, is_workbook, seekable
from textclf.data.formats.dialect import SAMPLE_ROWS
from textclf.data.formats.header import Row, find_start
from textclf.data.formats.table import Batch, Table, numbered
from textclf.data.job import Job
from textclf.data.profile import Profile
from textclf.data.reading import AmbiguousError, Reading, find_name
from textclf.errors import DataError
from textclf.phrases import listing


def sheet_names(file: File, job: Job) -> list[str]:
    return list(_open(file, job).sheet_names) if first_bytes(file).startswith(b"PK") else []


def _open(file: File, job: Job) -> Any:
    import fastexcel

    if first_bytes(file).startswith(b"PK") and not is_workbook(file, job):
        raise DataError(f"Cannot read {file.name}", "it is a zip file and no workbook", "Unpack it first.")
    return fastexcel.read_excel(seekable(file, job).path.read_bytes())


def read_workbook(file: File, job: Job) -> Table:
    sheet, columns = _choose_sheet(_open(file, job), file.name, job)
    skipped = job.options.skip_rows or 0
    rows = _top_rows([column[skipped:] for column in columns])
    if not rows:
        return Table(file.name, job, Reading(format="xlsx", sheet=sheet))
    start = find_start(rows, file.name, job)
    header = names.column_names(rows[start.row] if start.header else [""] * len(columns))
    body = skipped + start.row + start.header
    reading = Reading(
        format="xlsx", sheet=sheet, header=start.header, skip_rows=skipped + start.row, columns=tuple(header)
    )
    cells = {name: column[body:] for name, column in zip(header, columns, strict=True)}
    batch = Batch(cells, numbered(body + 1, len(columns[0]) - body))
    return Table(file.name, job, reading, unit="row", batches=iter([batch]))


def _choose_sheet(book: Any, name: str, job: Job) -> tuple[str, list[Strings]]:
    def load(sheet: str) -> tuple[bool, list[Strings]]:
        job.checkpoint()
        loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
        columns = [column.cast(pa.large_string()) for column in loaded.to_arrow().columns]
        return loaded.visible == "visible", [pc.coalesce(column, scalar("")) for column in columns]

    if job.options.sheet:
        sheet = find_name(job.options.sheet, book.sheet_names, "sheet", name)
        return sheet, load(sheet)[1]
    loaded = {sheet: load(sheet) for sheet in book.sheet_names}
    sheets = {sheet: columns for sheet, (visible, columns) in loaded.items() if visible and columns}
    if len(sheets) < 2:
        return next(iter(sheets.items()), (book.sheet_names[0], []))
    candidates = [sheet for sheet, columns in sheets.items() if _holds_data(columns)] or list(sheets)
    if len(candidates) > 1:
        raise AmbiguousError(f"Cannot tell which sheet of {name} holds the data", "sheet", candidates)
    others = listing([sheet for sheet in sheets if sheet not in candidates])
    job.note(f"{name}: read the sheet {candidates[0]!r} and not {others}. Choose with --sheet.")
    return candidates[0], sheets[candidates[0]]


def _holds_data(columns: list[Strings]) -> bool:
    """Texts beside repeating labels or under a text's name, unlike a sheet of notes or a list of classes."""
    profiles = [Profile("", column[:SAMPLE_ROWS].to_pylist()) for column in columns]
    named = any(names.is_one_of(value, names.TEXT) for profile in profiles for value in profile.values[:3])
    has_labels = any(profile.is_categorical for profile in profiles)
    return named or (has_labels and any(profile.is_prose for profile in profiles))


def _top_rows(columns: list[Strings]) -> list[Row]:
    return [list(row) for row in zip(*(column[:SAMPLE_ROWS].to_pylist() for column in columns), strict=True)]
