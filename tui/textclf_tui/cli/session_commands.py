"""The workbench, and the commands that list, watch and stop runs."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from textclf import TextclfError
from textclf.data.source import Source
from textclf_tui.cli.completing import PATH, SESSION
from textclf_tui.cli.console import note, print_json, print_notices, print_table, say
from textclf_tui.cli.options import DataCommand, json_option, sessions_option, source_options
from textclf_tui.display import percent

if TYPE_CHECKING:
    from textclf.sessions import Listing, SessionStore


@click.command("open", cls=DataCommand, epilog="Example: textclf-tui tickets.csv")
@click.argument("data", nargs=-1, type=PATH)
@sessions_option
@source_options(splits=True)
def open_workbench(source: Source | None, store: "SessionStore") -> None:
    """Open the workbench; the word `open` may be left out."""
    if not _has_terminal():
        if source:
            from textclf.data import preview

            preview(source)  # A fault in the data is the more useful thing to hear.
        raise TextclfError(
            "No terminal", "the workbench needs one", "Use `ssh -t`, or see --help for commands."
        )
    from textclf_tui.launch import run_app

    run_app(store=store, source=source)


@click.command(epilog="Example: textclf-tui sessions --json")
@sessions_option
@json_option
def sessions(store: "SessionStore", as_json: bool) -> None:
    """List the saved runs, newest first."""
    listings = store.listings()
    if as_json:
        print_json([_as_json(listing) for listing in listings])
    elif listings:
        header = ("Name", "State", "Data", "Model", "Started", "Epochs", "Accuracy", "Macro-F1", "On")
        print_table(header, map(_as_row, listings), text_columns=5, optional=("Data", "Started", "Model"))
    else:
        note(f"No sessions in {store.root}. Try `textclf-tui train sample`.")
    print_notices(*(listing.problem for listing in listings))


@click.command(epilog="Example: textclf-tui replay latest --speed 4")
@click.argument("session", type=SESSION)
@click.option("--speed", type=click.FloatRange(0.01, 10_000), default=1, metavar="X", help="Times real time.")
@sessions_option
@json_option
def replay(session: str, speed: float, store: "SessionStore", as_json: bool) -> None:
    """Play a run back as it happened; with no terminal, print it."""
    opened = store.open(session)
    if _has_terminal() and not as_json:
        from textclf_tui.launch import run_app

        run_app(store=store, session=opened, replay_speed=speed)
        return
    from textclf.sessions import Timeline
    from textclf.sessions.events import Prompt
    from textclf_tui.cli.narration import Narrator

    timeline, narrator = Timeline(opened), Narrator(steps=True)
    view = timeline.view()
    for record in sorted([*timeline.events, *view.prompts], key=lambda record: record.time):
        if as_json:
            print_json(({"kind": "prompt"} if isinstance(record, Prompt) else {}) | record.model_dump())
        elif line := narrator.line(record):
            say(line)
    if view.error and not as_json:
        say(str(view.error))


@click.command(epilog="Example: textclf-tui attach tickets")
@click.argument("session", type=SESSION, default="latest")
@sessions_option
@json_option
def attach(session: str, store: "SessionStore", as_json: bool) -> None:
    """Watch a run live; with no terminal, print it until it ends."""
    opened = store.open(session)
    if _has_terminal() and not as_json:
        from textclf_tui.launch import run_app

        run_app(store=store, session=opened)
        return
    from textclf.sessions import Timeline, read_result
    from textclf_tui.cli.progress import follow
    from textclf_tui.cli.report import print_result

    timeline = Timeline(opened)
    if opened.is_searching():
        from textclf.tuning import Board, read_search_result
        from textclf_tui.cli.leaderboard import follow_search, print_search_result

        follow_search(board := Board(opened), opened.wait, how_to_end="`textclf-tui stop`")
        print_search_result(read_search_result(opened), board, as_json)
        timeline.refresh()
    else:
        follow(timeline, opened.wait)
        print_result(read_result(opened), as_json)
    if error := timeline.view().error:
        raise error
    if opened.status().state == "interrupted":
        raise TextclfError(
            "Interrupted", f"the process that ran {opened.name} died", "`resume` goes on with it."
        )


@click.command(epilog="Example: textclf-tui stop latest")
@click.argument("session", type=SESSION)
@sessions_option
@json_option
def stop(session: str, store: "SessionStore", as_json: bool) -> None:
    """Stop a run, and wait until it has been saved and scored."""
    opened = store.open(session)
    if opened.is_running():
        opened.request_stop()
        while not opened.wait(0.2):
            pass
    state = opened.status().state
    if as_json:
        print_json({"name": opened.name, "session": str(opened.path), "state": state})
    else:
        say(f"{opened.name} is {state}.")


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _as_json(listing: "Listing") -> dict[str, Any]:
    return {
        "name": listing.session.name,
        **listing.status.model_dump(),
        "path": str(listing.session.path),
        "data": listing.data_name,
        "model": listing.model,
        "created": listing.created,
        "problem": listing.problem,
    }


def _as_row(listing: "Listing") -> tuple[str, ...]:
    status = listing.status
    return (
        listing.session.name,
        status.state,
        listing.data_name,
        listing.model,
        f"{datetime.fromtimestamp(listing.created):%Y-%m-%d %H:%M}" if listing.created else "",
        f"{status.epoch}/{status.epochs}",
        percent(status.accuracy),
        percent(status.macro_f1),
        status.split or "",
    )
