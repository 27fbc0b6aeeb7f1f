"""`edits`."""

from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf.errors import DataError
from textclf_tui.cli.completing import PATH
from textclf_tui.cli.console import note, print_json, print_notices, say
from textclf_tui.cli.options import (
    DataCommand,
    edits_option,
    force_option,
    json_option,
    sessions_option,
    source_options,
)

if TYPE_CHECKING:
    from textclf.sessions import SessionStore


@click.command(cls=DataCommand, epilog="Example: textclf-tui edits tickets.csv --output corrected.parquet")
@click.argument("data", nargs=-1, required=True, type=PATH)
@click.option(
    "--output", type=PATH, metavar="FILE", help="Write DATA as edited to .csv, .tsv, .jsonl or .parquet."
)
@force_option
@edits_option
@sessions_option
@json_option
@source_options(splits=True)
def edits(
    source: Source, output: str | None, force: bool, edits: str | None, store: "SessionStore", as_json: bool
) -> None:
    """Show the label edits kept for DATA, or write it out corrected."""
    from textclf.data import load
    from textclf.edits import export_corrected, with_edits
    from textclf.phrases import counted

    dataset = with_edits(load(source), store, edits)
    print_notices(*(dataset.notices if dataset.edited is None else dataset.notices[:-1]))
    edited = dataset.edited
    if output and not edited:
        cause = f"{store.root} has none that change {dataset.name}"
        raise DataError("No edits", cause, "Make some in the Audit pane, or name a file with --edits.")
    if output:
        note(f"Wrote {counted(export_corrected(dataset, output, force=force), 'row')} to {output}")
    if as_json:
        found = {"file": edited and edited.file, "summary": edited and edited.summary}
        print_json(found | {"rows": len(dataset), "labels": dataset.label_counts(), "output": output})
    else:
        say(f"{edited.file}: {edited.summary}" if edited else f"{dataset.name} has no edits in {store.root}")
