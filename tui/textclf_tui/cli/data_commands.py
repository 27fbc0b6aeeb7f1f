"""`inspect` and `fetch`."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from textclf.data.source import ReadOptions, Source
from textclf_tui.cli.completing import PATH
from textclf_tui.cli.console import note, print_json, print_json_lines, print_notices, print_table, say
from textclf_tui.cli.options import DataCommand, json_option, source_options
from textclf_tui.display import percent

if TYPE_CHECKING:
    from textclf.data import Dataset, Splits
    from textclf.sessions.events import Phase

BLOCK_ROWS = 10_000


@click.command(cls=DataCommand, epilog="Example: textclf-tui inspect reviews.csv --label stars")
@click.argument("data", nargs=-1, required=True, type=PATH)
@click.option("--rows", "list_rows", is_flag=True, help="Print every usable row as JSON Lines.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Of the splits.")
@json_option
@source_options(splits=True)
def inspect(source: Source, list_rows: bool, seed: int, as_json: bool) -> None:
    """Show how DATA is read."""
    from textclf.data import load, make_splits

    dataset = load(source)
    splits = make_splits(dataset, seed=seed)
    notices = [*dataset.notices, *splits.notices]
    if list_rows:
        _print_rows(dataset)
    elif as_json:
        print_json(_summary(dataset, splits) | {"notices": notices})
    else:
        _print_summary(dataset, splits)
    if list_rows or not as_json:
        print_notices(*notices)


@click.command(epilog="Example: textclf-tui fetch ag_news glove.6B.300d")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--subset", help=ReadOptions.model_fields["subset"].description)
@json_option
def fetch(names: tuple[str, ...], subset: str | None, as_json: bool) -> None:
    """Download now, for a machine with no network.

    NAME is a built-in data set, a data set or an encoder on the Hub, or GloVe vectors.
    """
    from textclf.downloads.ahead import fetch_any
    from textclf.downloads.fetching import finish

    for name in names:
        place = finish(fetch_any(name, subset), _tell_sometimes())
        if as_json:
            print_json({"name": name, "path": place})
        else:
            say(f"{name}: {place}")


def _tell_sometimes() -> Callable[["Phase"], None]:
    last_told = -math.inf

    def tell(phase: "Phase") -> None:
        nonlocal last_told
        if phase.time - last_told > 5:
            note(phase.name)
            last_told = phase.time

    return tell


def _print_rows(dataset: "Dataset") -> None:
    any_labelled = dataset.labelled.any()
    for start in range(0, len(dataset), BLOCK_ROWS):
        texts = enumerate(dataset.texts.slice(start, BLOCK_ROWS).to_pylist(), start)
        rows = ({"text": text, "label": dataset.label_of(row)} for row, text in texts)
        print_json_lines(row for row in rows if row["label"] is not None or not any_labelled)


def _summary(dataset: "Dataset", splits: "Splits") -> dict[str, Any]:
    from textclf.data import Split

    return {
        "name": dataset.name,
        "task": dataset.task,
        "rows": len(dataset),
        "labels": dataset.label_counts(),
        "splits": {split.name.lower(): len(splits.rows(split)) for split in Split},
        "reading": dataset.reading.model_dump(),
        "skipped": [asdict(skipped) | {"count": skipped.count} for skipped in dataset.skipped],
    }


def _print_summary(dataset: "Dataset", splits: "Splits") -> None:
    summary = _summary(dataset, splits)
    sizes = ", ".join(f"{rows:,} {name}" for name, rows in summary["splits"].items() if rows)
    facts = [*dataset.reading.describe(), ("Splits", sizes)]
    print_table((dataset.name, f"{len(dataset):,} rows"), facts, text_columns=2)
    if labelled := int(dataset.labelled.sum()):
        say()
        counts = summary["labels"].items()
        print_table(
            ("Label", "Rows", "Share"), [(name, f"{n:,}", percent(n / labelled)) for name, n in counts]
        )
