"""`export`."""

import shlex
import sys
from typing import TYPE_CHECKING

import click

from textclf.exporting.formats import FORMATS, format_of
from textclf_tui.cli.completing import SESSION
from textclf_tui.cli.console import note, print_json, print_notices, say, say_command
from textclf_tui.cli.options import force_option, json_option, sessions_option
from textclf_tui.wording.exports import summary

if TYPE_CHECKING:
    from textclf.sessions import SessionStore

_FORMATS = "\n".join(f"{name:8}{each.summary}" for name, each in FORMATS.items())


@click.command(
    epilog=f"\b\n{_FORMATS}\n\nExample: textclf-tui export latest --format bundle --output my-model",
    context_settings={"allow_extra_args": True},
)
@click.argument("session", type=SESSION)
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    metavar="F",
    help="One of those below.  [default: what the output's ending says]",
)
@click.option(
    "--output",
    type=click.Path(readable=False),
    help="A folder for a model, else a file.  [default: named after the session, in this folder]",
)
@force_option
@sessions_option
@json_option
def export(
    session: str, format: str | None, output: str | None, force: bool, store: "SessionStore", as_json: bool
) -> None:
    """Take a session's model, report, curves or settings out."""
    if extra := click.get_current_context().args:
        raise click.UsageError(f"export takes one SESSION. Did you mean --output {shlex.quote(extra[0])}?")
    if not (format or format_of(output)):
        raise click.UsageError(f"Give --format: one of {', '.join(FORMATS)}.")
    if output == "-":
        raise click.UsageError("An export is a file or a folder, so --output cannot be -.")
    opened = store.open(session, finished=True)
    if session == "latest":
        note(f"Session {opened.name}")

    from textclf.exporting import export_session

    def progress(phase: str) -> None:
        if sys.stderr.isatty():
            note(f"{phase}…")

    exported = export_session(opened, format, output, force=force, progress=progress)
    print_notices(*exported.notices)
    if as_json:
        print_json(exported.model_dump())
    else:
        for line in summary(exported):
            (say_command if line.startswith("Try: ") else say)(line)
