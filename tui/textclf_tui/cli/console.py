"""Printing. Results go to standard output and all else to standard error; users' text stays text in both."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

import click
from pydantic_core import to_json

from textclf_tui.display import shown

# JSON escapes the C0 controls by itself, but terminals and line splitters act on these too.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def width_of(stream: TextIO) -> int | None:
    """None for a pipe or a file, where lines are left whole."""
    return shutil.get_terminal_size().columns if stream.isatty() else None


def fitted(text: str, stream: TextIO, *, hang: str = "", at: str = " ") -> str:
    """Text that is safe to show, wrapped `at` spaces for a terminal. Later lines begin with `hang`."""
    if (width := width_of(stream)) is None:
        return text
    from textclf_tui.cli.layout import wrapped

    return "\n".join(wrapped(text, width, hang=hang, at=at))


def say(text: str = "", *, hang: str = "", bold: bool = False) -> None:
    lines = fitted(shown(text), sys.stdout, hang=hang)
    print(click.style(lines, bold=True) if bold and sys.stdout.isatty() else lines)


def say_command(text: str) -> None:
    """Never wrapped, so that it can be pasted."""
    print(shown(text))


def note(text: str) -> None:
    print(fitted(shown(text), sys.stderr, hang="  "), file=sys.stderr, flush=True)


def print_notices(*notices: str | None) -> None:
    for notice in filter(None, notices):
        note(f"Notice: {notice}")


def complain(text: str) -> None:
    note(f"Error: {' '.join(text.splitlines())}")


def print_json(value: object) -> None:
    _print_escaped(json.dumps(value, ensure_ascii=False, default=str) + "\n")


def print_json_lines(records: Iterable[object]) -> None:
    """For many records: pydantic's writer is several times as fast with numbers."""
    _print_escaped(b"".join(to_json(record) + b"\n" for record in records).decode())


def _print_escaped(text: str) -> None:
    """JSON is UTF-8 whatever the locale."""
    sys.stdout.buffer.write(_UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode())
    sys.stdout.buffer.flush()


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    text_columns: int = 1,
    optional: Sequence[str] = (),
    excerpts: bool = False,
) -> None:
    """`Table` says how it is fitted to a terminal."""
    from textclf_tui.cli.layout import Table

    table = Table(header, list(rows), width_of(sys.stdout), text_columns, optional, excerpts)
    for line, is_heading in table.lines():
        click.secho(line, bold=is_heading or None)
    if table.left_out:
        say(f"A wider terminal also shows: {', '.join(table.left_out)}.")
