"""`train`, and `settings`, which lists what it can be given."""

import signal
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf_tui.cli.console import note, print_json, print_table, say
from textclf_tui.cli.options import DataCommand, device_option, json_option, sessions_option, source_options

if TYPE_CHECKING:
    from textclf.sessions import Session, SessionStore

_model_option = click.option("--model", metavar="M", help="A model; `textclf-tui settings` lists them.")
_recipe_option = click.option("--recipe", metavar="R", help="A named group of settings.")


@click.command(cls=DataCommand, epilog="Example: textclf-tui train tickets.csv --model cnn --set dropout=0.5")
@click.argument("data", nargs=-1, required=True)
@_model_option
@_recipe_option
@click.option("--epochs", type=int, metavar="N", help="Most passes over the training rows.")
@click.option("--seed", type=int, metavar="N", help="Fixes the splits and all else that is random.")
@device_option
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Any other setting.")
@click.option("--name", metavar="NAME", help="The session's name.")
@sessions_option
@json_option
@source_options(splits=True)
def train(
    source: Source,
    store: "SessionStore",
    pairs: tuple[str, ...],
    name: str | None,
    as_json: bool,
    **flags: object,
) -> int:
    """Train a model on DATA and save the run as a session."""
    from textclf.settings import choose_settings

    chosen = choose_settings(
        _parse_pairs(pairs) | {key: flag for key, flag in flags.items() if flag is not None}
    )

    from textclf.sessions import read_result
    from textclf.training import start_run
    from textclf_tui.cli.progress import follow
    from textclf_tui.cli.report import print_result
    from textclf_tui.hangup import surviving_hangup

    run = start_run(source, chosen, store, name)
    signals = _stop_on_signals(run.session)
    with surviving_hangup():
        try:
            note(f"Session {run.session.path}")
            view = follow(run)
        finally:
            run.wait()
    print_result(read_result(run.session), as_json)
    if run.failure:
        raise run.failure
    return 128 + signals[0] if signals and view.state == "stopped" else 0


@click.command(epilog="Example: textclf-tui settings --recipe news-bilstm")
@_model_option
@_recipe_option
@json_option
def settings(model: str | None, recipe: str | None, as_json: bool) -> None:
    """List the models, the recipes and every setting."""
    from textclf.settings import MODELS, RECIPES, choose_settings, describe_settings

    chosen = choose_settings({"model": model, "recipe": recipe})
    infos = describe_settings(chosen.model, recipe)
    if as_json:
        print_json([asdict(info) for info in infos])
        return
    if not (model or recipe):
        print_table(("Model", ""), [(name, kind.summary) for name, kind in MODELS.items()], text_columns=2)
        say()
        print_table(("Recipe", ""), [(name, each.summary) for name, each in RECIPES.items()], text_columns=2)
        say()
    rows = [(info.name, info.default, info.explanation) for info in infos]
    print_table(("Setting", recipe or chosen.model, ""), rows, text_columns=3)


def _parse_pairs(pairs: tuple[str, ...]) -> dict[str, object]:
    parsed: dict[str, object] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.UsageError(f"--set takes KEY=VALUE, not {pair}.")
        parsed[key.strip().replace("-", "_")] = value.strip()
    return parsed


def _stop_on_signals(session: "Session") -> list[int]:
    """The first Ctrl-C or SIGTERM stops and saves, and a second kills. Returns those that have come."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)
        session.request_stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return received
