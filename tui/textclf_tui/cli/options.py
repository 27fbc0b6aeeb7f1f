"""Options that several commands share. Those for reading data are made from the engine's `ReadOptions`."""

import csv
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, get_args, get_origin

import click

from textclf.data.source import ReadOptions, Source
from textclf_tui.cli.completing import DEVICE, PATH

Command = Callable[..., Any]
_METAVARS = {"text": "COLUMN", "label": "COLUMN", "classes": "A,B", "limit": "N"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
force_option = click.option("--force", is_flag=True, help="Replace the output if it exists.")
device_option = click.option("--device", type=DEVICE, metavar="D", help="auto, cpu, mps, cuda or cuda:N.")
seed_option = click.option(
    "--seed", type=int, metavar="N", help="Fixes the splits and all else that is random."
)
edits_option = click.option(
    "--edits",
    type=PATH,
    metavar="FILE",
    help="Label edits to use, or none.  [default: those kept for DATA beside the sessions]",
)


class ReadOption(click.Option):
    """An option for reading data."""


class DataCommand(click.Command):
    """A command whose help lists its own options apart from those for reading data."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = list(args)  # The parser uses them up.
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if meant := self._meant(error.option_name, typed):
                raise click.UsageError(f"{error.message} Did you mean {meant}?") from None
            raise

    def _meant(self, option: str, typed: list[str]) -> str | None:
        """For an option that other trainers have."""
        from textclf.settings import Settings

        own, name = {flag for each in self.params for flag in each.opts}, option.lstrip("-").replace("-", "_")
        if "--name" in own and name in ("o", "out", "output", "output_dir"):
            return "--name, which names the session, or --sessions, which says where it is kept"
        if "--set" in own and name in Settings.model_fields:
            words = [part for word in typed for part in (word.split("=", 1) if word[:2] == "--" else [word])]
            value = next(iter(words[words.index(option) + 1 :]), "--")
            return f"--set {name}={'VALUE' if value.startswith('--') else shlex.quote(value)}"
        return None

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, reading in (("Options", False), ("Reading the data (guessed unless given)", True)):
            options = [
                each
                for each in self.get_params(ctx)
                if isinstance(each, click.Option) and isinstance(each, ReadOption) == reading
            ]
            with formatter.section(title):
                formatter.write_dl([record for each in options if (record := each.get_help_record(ctx))])


def sessions_option(command: Command) -> Command:
    """Gives the command `store`."""

    @click.option(
        "--sessions",
        type=click.Path(file_okay=False),
        help="Where sessions are kept.  [default: TEXTCLF_SESSIONS, else ./sessions]",
    )
    @wraps(command)
    def with_store(sessions: str | None, **arguments: Any) -> Any:
        from textclf.sessions import SessionStore

        return command(store=SessionStore(sessions), **arguments)

    return with_store


def source_options(*, splits: bool = False, unlisted: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Gives the command `source`, made from its `data` parameter and these options; None without data.

    What a `config` parameter holds fills in what was not given. Help leaves out the `unlisted` options.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_source(
            data: Sequence[str], validation: Sequence[str] = (), test: Sequence[str] = (), **arguments: Any
        ) -> Any:
            from textclf.settings import choose_options

            given = {name: arguments.pop(name) for name in ReadOptions.model_fields}
            if not given["format"] and (file := next((n for n in data if n.lower().endswith(".toml")), None)):
                advice = f"Did you mean `train --config {shlex.quote(file)}`?"
                raise click.UsageError(f"A TOML file holds settings, not data. {advice}")
            given["classes"] = [name.strip() for names in given["classes"] for name in _split_commas(names)]
            parts = {"data": tuple(data), "validation": tuple(validation), "test": tuple(test)}
            source = Source(**parts, options=choose_options(given))
            if config := arguments.get("config"):
                source = config.source(source)
            if not source.data and (source.names or source.options.model_dump(exclude_defaults=True)):
                raise click.UsageError("Options for reading data need DATA to read.")
            return command(source=source if source.data else None, **arguments)

        for name in reversed(ReadOptions.model_fields):
            with_source = _read_option(name, hidden=name in unlisted)(with_source)
        for split in ("test", "validation") if splits else ():
            add = click.option(
                f"--{split}", multiple=True, type=PATH, metavar="DATA", help=f"The {split} split."
            )
            with_source = add(with_source)
        return with_source

    return decorate


def as_given(source: Source) -> str:
    """Data by the names that were typed, less the folders of an absolute path."""
    names = [Path(name).name if Path(name).is_absolute() else name for name in source.names]
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more"


def given_settings(pairs: Sequence[str], flags: Mapping[str, object]) -> dict[str, object]:
    """From `--set KEY=VALUE`, and from the settings that have options of their own."""
    given: dict[str, object] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.UsageError(f"--set takes KEY=VALUE, not {pair}.")
        given[key.strip().replace("-", "_")] = value.strip()
    return given | {key: flag for key, flag in flags.items() if flag is not None}


def _split_commas(names: str) -> list[str]:
    """A name that holds a comma is quoted, as in CSV."""
    return next(csv.reader([names], skipinitialspace=True))


def _read_option(name: str, hidden: bool) -> Callable[[Any], Any]:
    field, flag = ReadOptions.model_fields[name], name.replace("_", "-")
    shared: dict[str, Any] = {"cls": ReadOption, "help": field.description, "hidden": hidden}
    if get_origin(field.annotation) is tuple:
        return click.option(f"--{flag}", multiple=True, metavar=_METAVARS.get(name), **shared)
    kind = get_args(field.annotation)[0]
    if kind is bool:
        return click.option(f"--{flag}/--no-{flag}", default=None, **shared)
    if choices := get_args(kind):
        shared["help"] += f" One of {', '.join(choices)}."
        return click.option(f"--{flag}", type=click.Choice(choices), metavar="NAME", **shared)
    return click.option(f"--{flag}", type=kind, metavar=_METAVARS.get(name), **shared)
