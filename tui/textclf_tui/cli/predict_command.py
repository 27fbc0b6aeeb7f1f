"""`predict`."""

import os
import shlex
from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf_tui.cli.completing import PATH, SESSION
from textclf_tui.cli.console import note, print_json, print_notices
from textclf_tui.cli.options import DataCommand, device_option, json_option, sessions_option, source_options

if TYPE_CHECKING:
    from textclf.sessions import SessionStore


@click.command(cls=DataCommand, epilog='Example: textclf-tui predict latest "Where is my parcel?"')
@click.argument("session", type=SESSION)
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--file", "data", multiple=True, type=PATH, metavar="DATA", help="Predict every row of DATA.")
@click.option(
    "--output",
    type=PATH,
    metavar="FILE",
    help="Write the rows and answers to .csv, .tsv, .jsonl or .parquet.",
)
@click.option("--explain", is_flag=True, help="Weigh each word's push toward or against the answer.")
@click.option("--explain-label", metavar="LABEL", help="Explain LABEL instead of the answer.")
@click.option("--similar", type=click.IntRange(1, 1000), metavar="N", help="Add the N nearest training rows.")
@device_option
@sessions_option
@json_option
@source_options(unlisted=("limit", "classes"))
def predict(
    session: str,
    texts: tuple[str, ...],
    source: Source | None,
    output: str | None,
    explain: bool,
    explain_label: str | None,
    similar: int | None,
    device: str | None,
    store: "SessionStore",
    as_json: bool,
) -> None:
    """Answer for each TEXT, row of a file, or line of input."""
    if texts and source:
        raise click.UsageError("Give TEXT or --file, not both.")
    if source and (source.options.limit or source.options.classes):
        raise click.UsageError("predict answers every row, so it takes no --limit or --classes.")
    opened = store.open_model(session)
    if session == "latest":
        note(f"Session {opened.name}")
    if file := next(filter(os.path.isfile, texts), None):
        print_notices(
            f"{file} is taken as a text. To answer the file's rows, give --file {shlex.quote(file)}."
        )

    from textclf.data import stream_rows
    from textclf.phrases import counted
    from textclf.prediction import Predictor
    from textclf_tui.cli import answers
    from textclf_tui.cli.reasons import Reasons

    # A GPU takes longer to wake than a few texts take to answer.
    predictor = Predictor(opened, device=device or ("auto" if source else "cpu"))
    reasons = None
    if explain or explain_label is not None or similar:
        reasons = Reasons(predictor, explain, explain_label, similar)
    if source:
        batches = stream_rows(source, like=predictor.reading)
    else:
        batches = map(answers.batch_of, [list(texts)] if texts else answers.typed_lines())
    if output:
        rows = answers.write_answers(predictor, batches, output, source, reasons)
        note(f"Wrote {counted(rows, 'row')} to {output}")
        if as_json:
            print_json({"output": output, "rows": rows})
    else:
        answers.print_answers(predictor, batches, as_json, reasons)
