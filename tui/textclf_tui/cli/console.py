"""Printing. Results go to standard output and all else to standard error; users' text stays text in both."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

import click
from pydantic_core import to_json

from textclf_tui.display import shown

# JSON escapes the C0 controls by itself, but terminals and line splitters act on these too.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def say(text: str = "") -> None:
    print(shown(text))


def note(text: str) -> None:
    print(shown(text), file=sys.stderr, flush=True)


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


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: int = 1) -> None:
    """The first `text_columns` are aligned left and the rest, which hold numbers, right."""
    from rich.cells import cell_len

    lines = [[shown(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            c + gap if i < text_columns else gap + c
            for i, (c, gap) in enumerate(zip(line, gaps, strict=True))
        ]
        click.secho("  ".join(cells).rstrip(), bold=number == 0 or None)


def cut(text: str, cells: int) -> str:
    """Users' text, no wider than that in a terminal."""
    from rich.cells import cell_len, set_cell_size

    text = shown(text[: 4 * cells])  # Combining marks take no room.
    return text if cell_len(text) <= cells else set_cell_size(text, cells - 1) + "…"
