"""An audit's findings, for people."""

from typing import Any

from textclf.auditing import Records
from textclf.phrases import counted
from textclf_tui.cli.console import print_table, say
from textclf_tui.display import MISSING, percent

ROWS_A_GROUP = 3
_TITLES = {
    "conflicts": "One text with different labels",
    "overlaps": "Overlap between splits",
    "duplicates": "Duplicates",
    "near_duplicates": "Near-duplicates",
}


def print_labels(records: Records, data: str, most: int) -> None:
    found, report = records.audit, records.audit.labels
    reviewed = f", {found.reviewed:,} already reviewed" if found.reviewed else ""
    say(f"{data}: {counted(len(found.dataset), 'row')}, {len(report.ranked):,} judged{reviewed}")
    say()
    if not len(report.suspects):
        say(f"Suspect labels: {'none' if len(report.ranked) else 'not judged'}")
        return
    count = report.likely_wrong
    wrong = f"about {count:,} are" if count > 1 else f"probably {'one' if count else 'none'} is"
    say(f"Suspect labels: {len(report.suspects):,}, of which {wrong} wrong")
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
        print_table(("Row", "Score", "Given", "Suggested", "Text"), lines, text_columns=5, excerpts=True)
        _hint_at_more(most, len(report.suspects))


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
            print_table(("Group", "Row", "Split", "Label", "Text"), lines, text_columns=5, excerpts=True)
            _hint_at_more(most, len(groups))


def _hint_at_more(most: int, found: int) -> None:
    if most < found:
        say(f"The first {most:,} of {found:,}; --show lists more.")


def _place(records: Records, row: dict[str, Any]) -> str:
    return f"{row['file']}:{row['row']}" if len(records.files) > 1 else str(row["row"])


def _label(label: str | list[str] | None) -> str:
    return MISSING if label is None else label if isinstance(label, str) else ", ".join(label) or "(none)"
