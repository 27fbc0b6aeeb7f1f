"""Where the table starts in the first rows of a sheet or a delimited file, and whether it has a header."""

import re
from dataclasses import dataclass
from statistics import median_high

from textclf.data import names
from textclf.data.job import Job
from textclf.data.profile import NUMBER, Profile, word_count
from textclf.data.spelling import label_key
from textclf.phrases import counted, listing

Row = list[str]
TOP_ROWS = 30  # How far down a header is looked for.
_REMARK = re.compile(r"\s*(#|//|```|sep=)")


@dataclass(frozen=True)
class Start:
    row: int  # The header's index, or the first data row's if there is none.
    header: bool


def expected_names(job: Job) -> set[str]:
    """Column names that the user or the training data lead us to expect."""
    given = [*job.options.text, *job.options.label, *(job.like.columns if job.like else ())]
    return {label_key(name) for name in given if not name.isdigit()}


def is_known_name(cell: str, expected: set[str]) -> bool:
    return len(cell) < 200 and (names.is_usual_column(cell) or label_key(cell) in expected)


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_start(rows: list[Row], name: str, job: Job) -> Start:
    options = job.options
    first = next((index for index, row in enumerate(rows) if filled(row)), 0)
    judge = _Judge(rows, expected_names(job))
    if options.skip_rows is not None:
        header = judge.score(first) > 0 if options.header is None else options.header
        start = Start(first if header else 0, header)
    elif options.header is not False and (found := judge.header_row()) is not None:
        start = Start(found, True)
    else:
        below_titles = judge.below_titles()
        start = Start(max(first, below_titles) if options.header else below_titles, bool(options.header))
    if any(map(filled, rows[: start.row])) and options.skip_rows is None:
        above = counted(start.row, "row")
        job.note(f"{name}: skipped {above} above the table. Change that with --skip-rows.")
    if options.header is None and not start.header:
        job.note(f"{name} has no header: its first row is data. Change that with --header.")
    elif options.header is None and not judge.known(rows[start.row]):
        cells = listing([cell for cell in rows[start.row] if cell.strip()], most=5)
        job.note(f"{name}: took {cells} for the header. If that row is data, use --no-header.")
    return start


class _Judge:
    """Weighs a row against the rows below it."""

    def __init__(self, rows: list[Row], expected: set[str]) -> None:
        self.rows = rows
        self.expected = expected
        self.usual_filled = median_high([count for row in rows if (count := filled(row))] or [0])
        self.width = max(map(len, rows), default=0)

    def known(self, row: Row) -> int:
        return sum(is_known_name(cell, self.expected) for cell in row)

    def is_title(self, row: Row) -> bool:
        if filled(row) == 1 and self.usual_filled > 1:
            names_all_but_an_index = len(row) == self.width == 2 and not row[0] and self.known(row)
            return not names_all_but_an_index
        return not filled(row)

    def header_row(self) -> int | None:
        best, best_score, first = None, 0.0, True
        for index, row in enumerate(self.rows[:TOP_ROWS]):
            if self.is_title(row):
                continue
            score = self.score(index)
            if score <= -3 and not _REMARK.match(row[0]):
                break
            above = self.rows[:index]
            set_apart = not first and best is None and all(self._is_preamble(other, row) for other in above)
            after_gap = index > 1 and not filled(above[-1]) and len(self.rows) > 2 * index
            # Below another full row, being unlike the data is not enough: it may be a rare class.
            if first or set_apart or (self.width > 1 and (after_gap or self.known(row) >= min(2, index))):
                score += 0.5 * after_gap
                if score > best_score and (first or score >= 1.5):
                    best, best_score = index, score
            first = False
        if best is None and self.usual_filled > 1:
            return self._lone_name()
        return best

    def _lone_name(self) -> int | None:
        """A header that names one column and leaves the others blank."""
        row = self.rows[0]
        full_width = len(row) == self.width and len(self.rows) > 1 and filled(self.rows[1])
        return 0 if full_width and filled(row) == self.known(row) == 1 and self.score(0) > 0 else None

    def _is_preamble(self, row: Row, header: Row) -> bool:
        return filled(row) < filled(header) or bool(_REMARK.match(row[0]))

    def below_titles(self) -> int:
        """With no header to mark the start, a lone cell is a title only if a gap or a mark says so."""
        start = 0
        for index, row in enumerate(self.rows[:TOP_ROWS]):
            if self.usual_filled < 2 or not self.is_title(row):
                break
            if not filled(row) or _REMARK.match(row[0]):
                start = index + 1
        return start

    def score(self, index: int) -> float:
        """Positive if the row looks like a header, negative if it looks like data."""
        row = [cell.strip() for cell in self.rows[index]] if self.rows else []
        body = [other for other in self.rows[index + 1 :] if [cell.strip() for cell in other] != row]
        counting = [str(position) for position in range(len(row))]
        if len(row) > 1 and row in (counting, ["", *counting[:-1]]):  # As pandas names unnamed columns.
            return 2
        return sum(
            self._cell_score(cell, Profile("", (other[at] for other in body if at < len(other))))
            for at, cell in enumerate(row[:50])
            if cell
        )

    def _cell_score(self, cell: str, column: Profile) -> float:
        known = is_known_name(cell, self.expected)
        if self.width == 1:  # With no other column to go by, a short text must not pass for a name.
            named = known and (names.mentions(cell, names.BODY | names.TITLE) or " " not in cell)
            expected = label_key(cell) in self.expected
            return 1 if named or expected or (column.words >= 4 and re.fullmatch(r"\w+", cell, re.A)) else -1
        if known and column.is_prose and names.mentions(cell, names.BODY):
            return 3.5  # Enough for 'text,spam' to be a header though spam is also a class.
        if label_key(cell[:200]) in column.counts:
            return -3
        if known:
            return 2.5
        if not column.values:
            return -1 if word_count(cell) > 3 else 0.25 if column.cells else 0
        if column.is_flag and len(column.values) > 3:
            return 1.5
        if column.is_numeric:
            return -1.5 if NUMBER.fullmatch(cell) else 2
        if column.is_prose:
            if re.fullmatch(r"\w+", cell) and word_count(cell) < 4:
                return 1
            return 0.25 if word_count(cell) <= min(3, column.words / 2) else -1
        if column.has_digits and not column.is_categorical:
            return -1 if re.search(r"\d\d", cell) else 1.5
        # An unseen value is telling only where values repeat.
        return 1.2 * column.repetition**4 - 0.25
