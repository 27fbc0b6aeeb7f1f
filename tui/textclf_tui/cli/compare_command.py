"""The command that sets sessions side by side."""

from typing import TYPE_CHECKING

import click

from textclf_tui.cli.completing import SESSION
from textclf_tui.cli.console import print_json
from textclf_tui.cli.options import json_option, sessions_option

if TYPE_CHECKING:
    from textclf.sessions import SessionStore


@click.command(epilog='Example: textclf-tui compare tickets-ngram-1 latest --prompt "my parcel is late"')
@click.argument("session", nargs=-1, type=SESSION, metavar="SESSION SESSION...")
@click.option("--prompt", "prompts", multiple=True, metavar="TEXT", help="A text for all of them to answer.")
@click.option(
    "--rows",
    type=click.IntRange(min=-1),
    default=10,
    show_default=True,
    metavar="N",
    help="How many of the rows on which they disagree to list; -1 is all.",
)
@click.option("--curves/--no-curves", default=None, help="Draw the curves.  [default: on a terminal]")
@sessions_option
@json_option
def compare(
    session: tuple[str, ...],
    prompts: tuple[str, ...],
    rows: int,
    curves: bool | None,
    store: "SessionStore",
    as_json: bool,
) -> None:
    """Compare runs, and test whether they differ by more than noise.

    The first is the baseline. All are scored on the rows that they share, against the same labels.
    """
    if len(session) < 2:
        raise click.UsageError("Name two sessions or more. `textclf-tui sessions` lists them.")
    sessions = [store.open(name) for name in session]
    from textclf import comparing

    comparison, most = comparing.compare_sessions(sessions), None if rows < 0 else rows
    if as_json:
        print_json(comparing.ComparisonResult.of(comparison, prompts, most).model_dump())
        return
    from textclf_tui.cli.comparison import print_comparison

    replies = [(asked.text, asked.answers) for asked in comparing.ask_all(comparison, prompts)]
    print_comparison(comparison, replies, most, curves)
