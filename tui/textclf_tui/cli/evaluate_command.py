"""`evaluate`."""

from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf.errors import SessionError
from textclf_tui.cli.completing import PATH, SESSION
from textclf_tui.cli.console import print_notices
from textclf_tui.cli.options import (
    DataCommand,
    as_given,
    device_option,
    json_option,
    sessions_option,
    source_options,
)

if TYPE_CHECKING:
    from textclf.sessions import SessionStore


@click.command(cls=DataCommand, epilog="Example: textclf-tui evaluate latest last-week.csv --errors 10")
@click.argument("session", type=SESSION)
@click.argument("data", type=PATH, nargs=-1)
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
    from textclf.evaluating.whole import evaluate_session
    from textclf_tui.cli.report import print_result

    opened = store.open(session, finished=True)
    result = evaluate_session(opened, store, source, device or "auto", errors, true, predicted)
    if not result.validation:
        cause = f"{opened.name} is {result.state}, with no epoch done"
        raise SessionError("No scores", cause, result.error or "")
    print_notices(*result.notices)
    print_result(result, as_json, as_given(source) if source else None)
