"""The kinds of value that tab completion knows."""

import re
from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem

_PLAIN = re.compile(r"[\w.+=-]+")  # Bash inserts a completion unquoted.


class Completed(click.types.StringParamType):
    """Any text is taken. Known names are offered, and else files if it can be a path."""

    def __init__(self, names: Callable[[click.Context], Iterable[str]], *, paths: bool = False) -> None:
        self._names, self._paths = names, paths

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem[str]]:
        return offer(self._names(ctx), incomplete, paths=self._paths)


def offer(names: Iterable[str], incomplete: str, *, paths: bool) -> list[CompletionItem[str]]:
    """A shell shows names or files, not both."""
    found = [CompletionItem(name) for name in names if name.startswith(incomplete) and _PLAIN.fullmatch(name)]
    return found or [CompletionItem(incomplete, type="file")] * paths


def _sessions(ctx: click.Context) -> list[str]:
    from textclf.sessions import SessionStore

    return ["latest", *(each.session.name for each in SessionStore(ctx.params.get("sessions")).listings())]


def _models(ctx: click.Context) -> Iterable[str]:
    from textclf.settings import MODELS

    return MODELS


def _recipes(ctx: click.Context) -> Iterable[str]:
    from textclf.settings import RECIPES

    return RECIPES


def _settings(ctx: click.Context) -> list[str]:
    from textclf.settings import Settings

    return [f"{name}=" for name in Settings.model_fields]


PATH = Completed(lambda _: (), paths=True)
SESSION = Completed(_sessions, paths=True)
MODEL, RECIPE, SETTING = Completed(_models), Completed(_recipes), Completed(_settings)
DEVICE = Completed(lambda _: ("auto", "cpu", "cuda", "mps"))
