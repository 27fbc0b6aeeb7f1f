"""`tune`: search models and settings for a given time."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf_tui.cli.completing import MODEL, PATH, SETTING
from textclf_tui.cli.console import note, print_notices
from textclf_tui.cli.options import (
    DataCommand,
    device_option,
    edits_option,
    given_settings,
    json_option,
    seed_option,
    sessions_option,
    source_options,
)

if TYPE_CHECKING:
    from textclf.sessions import SessionStore


@click.command(cls=DataCommand, epilog="Example: textclf-tui tune tickets.csv --budget 5m")
@click.argument("data", nargs=-1, required=True, type=PATH)
@click.option("--budget", default="5m", metavar="TIME", show_default=True, help="Such as 90s, 5m or 1h30m.")
@click.option(
    "--model",
    "models",
    multiple=True,
    type=MODEL,
    metavar="M",
    help="Search only this model; repeat for more.",
)
@click.option("--trials", type=int, metavar="N", help="End after this many trials, if that comes first.")
@seed_option
@device_option
@click.option(
    "--set",
    "pairs",
    multiple=True,
    type=SETTING,
    metavar="KEY=VALUE",
    help="Keep this setting in every trial.",
)
@click.option("--name", metavar="NAME", help="The winning session's name.")
@edits_option
@sessions_option
@json_option
@source_options(splits=True)
def tune(
    source: Source,
    store: "SessionStore",
    budget: str,
    models: tuple[str, ...],
    trials: int | None,
    pairs: tuple[str, ...],
    name: str | None,
    edits: str | None,
    as_json: bool,
    **flags: object,
) -> int:
    """Search models and settings on DATA, and save the best run."""
    began = time.monotonic()
    from textclf import tuning
    from textclf.training.signals import stop_on_signals
    from textclf_tui.cli.leaderboard import follow_search, print_search_result
    from textclf_tui.hangup import surviving_hangup

    request = tuning.choose_request(budget, models, given_settings(pairs, flags), trials)
    with surviving_hangup():
        search = tuning.start_search(source, request, store, name, edits, began)
        try:
            signals = stop_on_signals([search])
            with suppress(OSError):  # Nobody is reading any more, which is no reason to end the search.
                note(f"Session {search.session.path}")
                print_notices(*search.data_notices)
                follow_search(tuning.Board(search.session), search.wait)
        finally:
            search.wait()
        result = tuning.read_search_result(search.session)
        told = {*search.data_notices, *result.tuning.notices}
        with suppress(OSError):
            print_notices(*(notice for notice in result.notices if notice not in told))
        print_search_result(result, tuning.Board(search.session), as_json)
    if search.failure:
        raise search.failure
    return 128 + signals[0] if signals else 0
