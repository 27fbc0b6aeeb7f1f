"""`train` and `resume`, and `settings`, which lists what they can be given."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from textclf.data.source import Source
from textclf_tui.cli.completing import MODEL, PATH, RECIPE, SESSION, SETTING
from textclf_tui.cli.console import print_json, print_table, say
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
    from textclf.repeating import Config
    from textclf.sessions import SessionStore

_model_option = click.option(
    "--model", type=MODEL, metavar="M", help="A model; `textclf-tui settings` lists them."
)
_recipe_option = click.option("--recipe", type=RECIPE, metavar="R", help="A named group of settings.")
_devices_option = click.option("--devices", metavar="0,1", help="Train on several GPUs of this machine.")
_detach_option = click.option(
    "--detach", is_flag=True, help="Run in the background, and give the shell back."
)


def _read_config(ctx: click.Context, option: click.Parameter, path: str | None) -> "Config":
    from textclf.repeating import Config

    return Config.read(path) if path and not ctx.resilient_parsing else Config()


@click.command(cls=DataCommand, epilog="Example: textclf-tui train tickets.csv --model cnn --set dropout=0.5")
@click.argument("data", nargs=-1, type=PATH)
@_model_option
@_recipe_option
@click.option("--epochs", type=int, metavar="N", help="Most passes over the training rows.")
@seed_option
@device_option
@_devices_option
@click.option("--set", "pairs", multiple=True, type=SETTING, metavar="KEY=VALUE", help="Any other setting.")
@click.option(
    "--config",
    type=PATH,
    callback=_read_config,
    metavar="FILE",
    help="Settings and data from a TOML file, such as `export --format toml` writes.",
)
@edits_option
@click.option("--name", metavar="NAME", help="The session's name.")
@click.option("--resume", "or_resume", is_flag=True, help="If the session --name is there, go on with it.")
@_detach_option
@sessions_option
@json_option
@source_options(splits=True)
def train(
    source: Source | None,
    store: "SessionStore",
    config: "Config",
    edits: str | None,
    pairs: tuple[str, ...],
    name: str | None,
    or_resume: bool,
    detach: bool,
    as_json: bool,
    **flags: object,
) -> int:
    """Train a model on DATA and save the run as a session."""
    if source is None:
        raise click.UsageError("Give DATA to train on, such as `sample`, or a --config that names it.")
    if or_resume and not name:
        raise click.UsageError("--resume needs --name.")
    chosen, edits = config.settings_under(given_settings(pairs, flags)), edits or config.edits_for(source)

    from textclf.training.claiming import NothingToResumeError, claim_named, claim_new
    from textclf_tui.cli.running import report, run_claimed

    if not (or_resume and name):
        return run_claimed(lambda: claim_new(source, chosen, store, name, edits), detach, as_json)
    try:
        return run_claimed(lambda: claim_named(source, chosen, store, name, edits), detach, as_json)
    except NothingToResumeError:  # A requeued job may come back after its run has finished.
        return report(store.open(store.root / name), as_json)


@click.command(epilog="Example: textclf-tui resume latest --epochs 10")
@click.argument("session", type=SESSION)
@click.option("--epochs", type=int, metavar="N", help="Go on until this many in all, on a new schedule.")
@device_option
@_devices_option
@_detach_option
@sessions_option
@json_option
def resume(session: str, store: "SessionStore", detach: bool, as_json: bool, **changes: object) -> int:
    """Go on with a run from its last checkpoint."""
    from textclf.training.claiming import claim_again
    from textclf_tui.cli.running import run_claimed

    return run_claimed(lambda: claim_again(store.open(session), changes), detach, as_json)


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
