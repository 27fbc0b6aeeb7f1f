"""`predict` and `evaluate`."""

from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf.errors import SessionError
from textclf_tui.cli.console import note, print_json
from textclf_tui.cli.options import DataCommand, device_option, json_option, sessions_option, source_options

if TYPE_CHECKING:
    from textclf.sessions import SessionStore


@click.command(cls=DataCommand, epilog='Example: textclf-tui predict latest "Where is my parcel?"')
@click.argument("session")
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--file", "data", multiple=True, metavar="DATA", help="Predict every row of DATA.")
@click.option(
    "--output", metavar="FILE", help="Write the rows and answers to .csv, .tsv, .jsonl or .parquet."
)
@click.option("--explain", is_flag=True, help="Weigh each word's push toward or against the answer.")
@click.option("--explain-label", metavar="LABEL", help="Explain LABEL instead of the answer.")
@click.option("--similar", type=click.IntRange(1, 1000), metavar="N", help="Add the N nearest training rows.")
@device_option
@sessions_option
@json_option
@source_options()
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
    opened = store.open(session, finished=True)
    if session == "latest":
        note(f"Session {opened.name}")

    from textclf.data import stream_rows
    from textclf.data.reading import counted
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


@click.command(cls=DataCommand, epilog="Example: textclf-tui evaluate latest last-week.csv")
@click.argument("session")
@click.argument("data", nargs=-1)
@device_option
@sessions_option
@json_option
@source_options()
def evaluate(
    session: str, source: Source | None, device: str | None, store: "SessionStore", as_json: bool
) -> None:
    """Show a session's scores, or score it on DATA."""
    from textclf.sessions import read_result
    from textclf_tui.cli.report import print_result

    opened = store.open(session, finished=True)
    if source:
        from textclf.evaluation import evaluate_on

        result = evaluate_on(opened, source, device or "auto")
    else:
        result = read_result(opened)
        if not result.validation:
            raise SessionError(
                "No scores", f"{opened.name} is {result.state}, with no epoch done", result.error or ""
            )
    for notice in result.notices:
        note(f"Notice: {notice}")
    print_result(result, as_json)
