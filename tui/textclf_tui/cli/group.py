"""The list of commands, with the workbench as the one that needs no name."""

from difflib import get_close_matches
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from textclf_tui.cli import (
    audit_command,
    compare_command,
    completing,
    completion_command,
    data_commands,
    edits_command,
    evaluate_command,
    export_command,
    predict_command,
    session_commands,
    threshold_command,
    train_command,
    tune_command,
)

_OWN_OPTIONS = ("--help", "-h", "--version")


class Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, self._command_first(args, ctx.resilient_parsing))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem[str]]:
        return super().shell_complete(ctx, incomplete) or completing.offer((), incomplete, paths=True)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def _command_first(self, args: list[str], unfinished: bool) -> list[str]:
        first = args[0] if args else ""
        if first in self.commands or first in _OWN_OPTIONS:
            return args
        if first == "help":
            return [*get_close_matches(" ".join(args[1:2]), self.commands, 1, 0.75), "--help"]
        place = 2 if first == "--sessions" else 1 if first.startswith("--sessions=") else 0
        if unfinished and len(args) == place:  # The word at the cursor may be a command.
            return []
        if len(args) > place and args[place] in self.commands:
            return [args[place], *args[:place], *args[place + 1 :]]
        if (
            not unfinished
            and (close := get_close_matches(first, self.commands, 1, 0.75))
            and first.isalpha()
            and not Path(first).exists()
        ):
            raise click.UsageError(f"No such command or data: {first}. Did you mean {close[0]}?")
        return ["open", *args]


@click.group(cls=Commands, context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110})
@click.version_option(package_name="textclf-tui")
def commands() -> None:
    """A terminal workbench for text classification.

    With no command, `textclf-tui [DATA]` opens the workbench. DATA is a file, a folder, a Hub id or a
    built-in name. SESSION is a name, a path or `latest`.
    """


for command in (
    session_commands.open_workbench,
    data_commands.inspect,
    train_command.train,
    predict_command.predict,
    evaluate_command.evaluate,
    threshold_command.threshold,
    audit_command.audit,
    edits_command.edits,
    compare_command.compare,
    tune_command.tune,
    export_command.export,
    session_commands.sessions,
    session_commands.replay,
    session_commands.attach,
    train_command.resume,
    session_commands.stop,
    train_command.settings,
    data_commands.fetch,
    completion_command.completion,
):
    commands.add_command(command)
