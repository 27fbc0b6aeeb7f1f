"""An audit's findings, for people."""

import shutil
from collections.abc import Sequence
from typing import Any

import click
from rich.cells import cell_len, set_cell_size

from textclf.auditing import Records
from textclf.data.reading import counted
from textclf_tui.cli.console import cut, print_table, say
from textclf_tui.display import MISSING, percent, shown

ROWS_A_GROUP = 3
LEAST_TEXT_WIDTH = 30
_TITLES = {
    "conflicts": "One text with different labels",
    "overlaps": "Overlap between splits",
    "duplicates": "Duplicates",
    "near_duplicates": "Near-duplicates",
}


def print_labels(records: Records, most: int) -> None:
    found, report = records.audit, records.audit.labels
    reviewed = f", {found.reviewed:,} already reviewed" if found.reviewed else ""
    say(
        f"{found.dataset.name}: {counted(len(found.dataset), 'row')}, {len(report.ranked):,} judged{reviewed}"
    )
    say()
    if not len(report.suspects):
        say(f"Suspect labels: {'none' if len(report.ranked) else 'not judged'}")
        return
    say(f"Suspect labels: {len(report.suspects):,}, of which about {report.likely_wrong:,} are wrong")
    if issues := records.label_issues(report.suspects[:most]):
        lines = [
            (
                _place(records, each),
                percent(each["score"]),
                _label(each["given"]),
                _label(each["suggested"]),
                each["text"],
            )
            for each in issues
        ]
        _print_fitted(("Row", "Score", "Given", "Suggested", "Text"), lines)


def print_copies(records: Records, most: int) -> None:
    for name, groups in records.groups.items():
        size = f"{counted(len(groups), 'group')} with {counted(len(groups.rows), 'row')}"
        say()
        say(f"{_TITLES[name]}: {size if groups else 'none'}")
        lines = []
        for number, group in enumerate(records.copies(groups, most), 1):
            # One row of each label and split comes before a second of any.
            unlike = {(_label(row["given"]), row["split"]): row for row in reversed(group["rows"])}
            rows = sorted(
                group["rows"], key=lambda row: unlike[_label(row["given"]), row["split"]] is not row
            )
            for place, row in enumerate(rows[:ROWS_A_GROUP]):
                heading = "" if place else f"{number} ({len(rows):,} rows)"
                lines.append((heading, _place(records, row), row["split"], _label(row["given"]), row["text"]))
        if lines:
            _print_fitted(("Group", "Row", "Split", "Label", "Text"), lines)


def _print_fitted(header: tuple[str, ...], lines: list[tuple[str, str, str, str, str]]) -> None:
    """Texts are cut to the terminal's width. Where the other columns leave little, they go below."""
    width = shutil.get_terminal_size((120, 24)).columns
    *others, _ = zip(header, *lines, strict=True)
    sizes = [max(cell_len(shown(cell)) for cell in column) for column in others]
    room = width - sum(sizes) - 2 * len(sizes)

    def joined(cells: Sequence[str]) -> str:
        aligned = map(set_cell_size, map(shown, cells), sizes)
        return "  ".join(aligned if room >= 0 else filter(None, cells)).rstrip()

    if room >= LEAST_TEXT_WIDTH:
        print_table(header, [(*line[:-1], cut(line[-1], room)) for line in lines], text_columns=len(header))
        return
    click.secho(joined(header[:-1]), bold=True)
    for *cells, text in lines:
        say(joined(cells))
        say(f"    {cut(text, max(width - 4, LEAST_TEXT_WIDTH))}")


def _place(records: Records, row: dict[str, Any]) -> str:
    return f"{row['file']}:{row['row']}" if len(records.files) > 1 else str(row["row"])


def _label(label: str | list[str] | None) -> str:
    return MISSING if label is None else label if isinstance(label, str) else ", ".join(label) or "(none)"
