"""Output fits a terminal, and a pipe gets all of it."""

from pathlib import Path

import pytest
from rich.cells import cell_len

from textclf_tui.cli.layout import Table, wrapped

ROOT = Path(__file__).parents[3]
EXAMPLE, MULTILABEL = ROOT / "sessions/example", ROOT / "tests/engine/runs/format-1/ngram"
LONG = "my parcel 好 is late " * 20 + "again"


def lines_of(*arguments, **options):
    return [line for line, _ in Table(*arguments, **options).lines()]


def test_prose_breaks_between_words_and_never_in_a_path():
    assert wrapped("  one two  three 好好 four", 12, hang=" ") == ["  one two", "   three", "   好好 four"]
    assert wrapped("See /a/long/path/to/it now", 10) == ["See /a/long/path/to/it", "now"]


@pytest.mark.parametrize("width", [30, 50, 80])
def test_a_narrow_table_loses_no_name_and_no_number(width):
    numbers = [f"{n}00.0%" for n in range(1, 10)]
    lines = lines_of(["Class", *"ABCDEFGHI"], [["好" * 30, *numbers]], width)
    assert max(map(cell_len, lines)) <= width
    assert all(number in "".join(lines) for number in numbers) and "".join(lines).count("好") % 30 == 0


def test_optional_columns_go_only_as_needed():
    table = Table(["Name", "First", "Second"], [["a", "1", "2"]], 12, optional=("First", "Second"))
    assert ([line for line, _ in table.lines()], table.left_out) == (
        ["Name  Second", "a          2"],
        ["First"],
    )


def test_an_excerpt_is_cut_only_for_a_terminal():
    table = ["Label", "Text"], [["late", LONG]]
    assert lines_of(*table, None, 2, excerpts=True)[1].endswith(LONG)
    [_, row] = lines_of(*table, 40, 2, excerpts=True)
    assert cell_len(row) == 40 and row.endswith("…")


@pytest.mark.parametrize("columns", [60, 80])
@pytest.mark.parametrize(
    "arguments",
    [
        ("settings", "--model", "cnn"),
        ("sessions", "--sessions", MULTILABEL.parent),
        ("inspect", "sample"),
        ("evaluate", MULTILABEL, "--errors", 3),
        ("evaluate", EXAMPLE, "--errors", 3),
        ("threshold", EXAMPLE, "--precision", 0.9, "--dry-run"),
        ("predict", EXAMPLE, LONG, "--explain", "--similar", 2),
    ],
)
def test_a_command_fits_the_terminal(command, arguments, columns):
    outcome = command(*arguments, columns=columns)
    lines = [line for line in outcome.out.splitlines() if "\t" not in line and str(ROOT) not in line]
    assert outcome.status == 0 and max(map(cell_len, lines)) <= columns


def test_a_pipe_gets_whole_texts_and_every_column(command):
    assert command("predict", EXAMPLE, LONG).out.endswith(f"\t{LONG}\n")
    assert "ROC-AUC  Avg precision  Threshold" in command("evaluate", MULTILABEL).out
