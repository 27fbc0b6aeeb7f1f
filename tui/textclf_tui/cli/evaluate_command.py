"""`evaluate`."""

from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf.errors import SessionError
from textclf_tui.cli.console import note
from textclf_tui.cli.options import DataCommand, device_option, json_option, sessions_option, source_options

if TYPE_CHECKING:
    from textclf.sessions import Result, Session, SessionStore

USUAL_ERRORS = 20


@click.command(cls=DataCommand, epilog="Example: textclf-tui evaluate latest last-week.csv --errors 10")
@click.argument("session")
@click.argument("data", nargs=-1)
@click.option("--errors", type=click.IntRange(1), metavar="N", help="List the N most confident mistakes.")
@click.option("--true", metavar="LABEL", help="List only mistakes that miss this label.")
@click.option("--predicted", metavar="LABEL", help="List only mistakes that give this label.")
@device_option
@sessions_option
@json_option
@source_options()
def evaluate(
    session: str,
    source: Source | None,
    errors: int | None,
    true: str | None,
    predicted: str | None,
    device: str | None,
    store: "SessionStore",
    as_json: bool,
) -> None:
    """Show a session's scores, or score it on DATA."""
    from textclf_tui.cli.report import print_result

    opened, query = store.open(session, finished=True), None
    if errors or true is not None or predicted is not None:
        from textclf.review import ErrorQuery

        query = ErrorQuery(errors or USUAL_ERRORS, true, predicted)
    if source:
        from textclf.evaluation import evaluate_on

        result = evaluate_on(opened, source, device or "auto", query)
    else:
        result = _saved_result(opened)
        if query:
            result = query.added_to_saved(result, opened)
    for notice in result.notices:
        note(f"Notice: {notice}")
    print_result(result, as_json)


def _saved_result(session: "Session") -> "Result":
    from textclf.sessions import read_result

    result = read_result(session)
    if not result.validation:
        cause = f"{session.name} is {result.state}, with no epoch done"
        raise SessionError("No scores", cause, result.error or "")
    return result
