"""`audit`."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from textclf.data.source import Source
from textclf_tui.cli.completing import PATH
from textclf_tui.cli.console import note, print_json, print_table, say
from textclf_tui.cli.options import DataCommand, edits_option, json_option, sessions_option, source_options
from textclf_tui.display import MISSING, percent, shown

if TYPE_CHECKING:
    from textclf.auditing import Records
    from textclf.sessions import SessionStore

MOST_GROUPS = 3  # Of each kind, unless --show is given.
ROWS_A_GROUP = 3
LEAST_TEXT_WIDTH = 30
LOG_SECONDS = 5
_TITLES = {
    "conflicts": "One text with different labels",
    "overlaps": "Overlap between splits",
    "duplicates": "Duplicates",
    "near_duplicates": "Near-duplicates",
}


@click.command(cls=DataCommand, epilog="Example: textclf-tui audit tickets.csv --output findings.csv")
@click.argument("data", type=PATH, nargs=-1, required=True)
@click.option(
    "--show",
    type=click.IntRange(0),
    metavar="N",
    help=f"How many findings of each kind to print.  [default: 10 labels, {MOST_GROUPS} groups]",
)
@click.option(
    "--output", type=PATH, metavar="FILE", help="Write the findings to a .csv, .tsv, .jsonl or .parquet file."
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Of the splits and folds."
)
@edits_option
@sessions_option
@json_option
@source_options(splits=True)
def audit(
    source: Source,
    show: int | None,
    output: str | None,
    seed: int,
    edits: str | None,
    store: "SessionStore",
    as_json: bool,
) -> None:
    """Find likely wrong labels, duplicates and overlap between splits."""
    from textclf.auditing import Records, audit_edited
    from textclf.data import RowWriter, load
    from textclf.edits.records import SUFFIX

    if output and output.endswith(SUFFIX):
        raise click.BadParameter(f"names that end in {SUFFIX} are for edits.", param_hint="--output")
    with ExitStack() as stack:
        # Opened first, so that an output that cannot be written costs no wait.
        writer = stack.enter_context(RowWriter(output, source)) if output else None
        with _showing_progress() as progress:
            records = Records(audit_edited(load(source), store, edits, seed=seed, progress=progress))
        if writer:
            for table in records.tables():
                writer.write(table)
    if as_json:
        print_json(records.whole())
    else:
        _print_labels(records, 10 if show is None else show)
        _print_copies(records, MOST_GROUPS if show is None else show)
    for notice in records.audit.notices:
        note(f"Notice: {notice}")
    if output:
        note(f"Wrote the findings to {output}.")


@contextmanager
def _showing_progress() -> Iterator[Callable[[str, float], None]]:
    """One line that is written over on a terminal, and a line now and then in a log."""
    on_terminal, last_told = sys.stderr.isatty(), time.monotonic()

    def tell(doing: str, done: float) -> None:
        nonlocal last_told
        if on_terminal:
            click.echo(f"\r{doing}: {done:.0%}\x1b[K", nl=False, err=True)
        elif time.monotonic() - last_told > LOG_SECONDS:
            last_told = time.monotonic()
            note(f"{doing}: {done:.0%}")

    try:
        tell("Reading the data", 0)
        yield tell
    finally:
        if on_terminal:
            click.echo("\r\x1b[K", nl=False, err=True)


def _print_labels(records: "Records", most: int) -> None:
    from textclf.data.reading import counted

    found, report = records.audit, records.audit.labels
    reviewed = f", {found.reviewed:,} already reviewed" if found.reviewed else ""
    say(
        f"{found.dataset.name}: {counted(len(found.dataset), 'row')}, {len(report.ranked):,} judged{reviewed}"
    )
    say()
    if not len(report.suspects):
        say(f"Suspect labels: {'none' if len(report.ranked) else 'not judged'}")
        return
    say(f"Suspect labels: {len(report.suspects):,}, of which about {report.likely_wrong:,} are wrong")
    if issues := records.label_issues(report.suspects[:most]):
        lines = [
            (
                _place(records, each),
                percent(each["score"]),
                _label(each["given"]),
                _label(each["suggested"]),
                each["text"],
            )
            for each in issues
        ]
        _print_fitted(("Row", "Score", "Given", "Suggested", "Text"), lines)


def _print_copies(records: "Records", most: int) -> None:
    from textclf.data.reading import counted

    for name, groups in records.groups.items():
        size = f"{counted(len(groups), 'group')} with {counted(len(groups.rows), 'row')}"
        say()
        say(f"{_TITLES[name]}: {size if groups else 'none'}")
        lines = []
        for number, group in enumerate(records.copies(groups, most), 1):
            # One row of each label and split comes before a second of any.
            unlike = {(_label(row["given"]), row["split"]): row for row in reversed(group["rows"])}
            rows = sorted(
                group["rows"], key=lambda row: unlike[_label(row["given"]), row["split"]] is not row
            )
            for place, row in enumerate(rows[:ROWS_A_GROUP]):
                heading = "" if place else f"{number} ({len(rows):,} rows)"
                lines.append((heading, _place(records, row), row["split"], _label(row["given"]), row["text"]))
        if lines:
            _print_fitted(("Group", "Row", "Split", "Label", "Text"), lines)


def _print_fitted(header: tuple[str, ...], lines: list[tuple[str, str, str, str, str]]) -> None:
    """Texts are cut to the terminal's width. Where the other columns leave little, they go below."""
    from rich.cells import cell_len, set_cell_size

    width = shutil.get_terminal_size((120, 24)).columns
    *others, _ = zip(header, *lines, strict=True)
    sizes = [max(cell_len(shown(cell)) for cell in column) for column in others]
    room = width - sum(sizes) - 2 * len(sizes)

    def cut(text: str, room: int) -> str:
        text = shown(text[: 2 * room])
        return text if cell_len(text) <= room else set_cell_size(text, room - 1) + "…"

    def joined(cells: Sequence[str]) -> str:
        aligned = map(set_cell_size, map(shown, cells), sizes)
        return "  ".join(aligned if room >= 0 else filter(None, cells)).rstrip()

    if room >= LEAST_TEXT_WIDTH:
        print_table(header, [(*line[:-1], cut(line[-1], room)) for line in lines], text_columns=len(header))
        return
    click.secho(joined(header[:-1]), bold=True)
    for *cells, text in lines:
        say(joined(cells))
        say(f"    {cut(text, max(width - 4, LEAST_TEXT_WIDTH))}")


def _place(records: "Records", row: dict[str, Any]) -> str:
    return f"{row['file']}:{row['row']}" if len(records.files) > 1 else str(row["row"])


def _label(label: str | list[str] | None) -> str:
    return MISSING if label is None else label if isinstance(label, str) else ", ".join(label) or "(none)"
