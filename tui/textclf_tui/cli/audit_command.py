"""`audit`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf_tui.cli.completing import PATH
from textclf_tui.cli.console import note, print_json, print_notices
from textclf_tui.cli.options import (
    DataCommand,
    as_given,
    edits_option,
    force_option,
    json_option,
    sessions_option,
    source_options,
)

if TYPE_CHECKING:
    from textclf.sessions import SessionStore

MOST_GROUPS = 3  # Of each kind, unless --show is given.
LOG_SECONDS = 5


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
@force_option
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
    force: bool,
    seed: int,
    edits: str | None,
    store: "SessionStore",
    as_json: bool,
) -> None:
    """Find likely wrong labels, duplicates and overlap of splits."""
    from textclf.auditing import Records, audit_edited
    from textclf.data import RowWriter, load
    from textclf_tui.cli.audit_report import print_copies, print_labels

    with ExitStack() as stack:
        # Opened first, so that an output that cannot be written costs no wait.
        writer = stack.enter_context(RowWriter(output, source, force=force)) if output else None
        with _showing_progress() as progress:
            records = Records(audit_edited(load(source), store, edits, seed=seed, progress=progress))
        if writer:
            for table in records.tables():
                writer.write(table)
    if as_json:
        print_json(records.whole())
    else:
        print_labels(records, as_given(source), 10 if show is None else show)
        print_copies(records, MOST_GROUPS if show is None else show)
    print_notices(*records.audit.notices)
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
