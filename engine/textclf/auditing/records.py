"""An audit as plain values: for JSON, and as one table for a file.

They have the fields of `result`, whose typed records take four times as long to turn into JSON.
"""

from collections.abc import Iterator
from math import ceil
from typing import Any

import pyarrow as pa

from textclf.auditing.copies import Groups
from textclf.auditing.whole import Audit
from textclf.data import Split
from textclf.data.arrays import Indices, to_arrow

Fields = dict[str, Any]
LISTED_SHARE = 0.2  # Of the rows: enough to take any usual share off the top, whatever the estimate.
BLOCK_ROWS = 10_000
_SPLITS = [split.name.lower() for split in Split]
_COLUMNS = {
    "finding": pa.string(),
    "group": pa.int64(),
    "file": pa.string(),
    "row": pa.int64(),
    "split": pa.string(),
    "given": pa.string(),
    "suggested": pa.string(),
    "score": pa.float64(),
    "similarity": pa.float64(),
    "text": pa.large_string(),
}


class Records:
    def __init__(self, audit: Audit) -> None:
        self.audit, copies = audit, audit.copies
        self.files = [name for name, _ in audit.dataset.files]
        self.groups = {
            "conflicts": copies.conflicts,
            "overlaps": copies.overlaps,
            "duplicates": copies.duplicates,
            "near_duplicates": copies.near_duplicates,
        }

    def whole(self) -> Fields:
        audit = self.audit
        return {
            "name": audit.dataset.name,
            "task": audit.dataset.task,
            "rows": len(audit.dataset),
            "judged": len(audit.labels.ranked),
            "reviewed": audit.reviewed,
            "suspects": len(audit.labels.suspects),
            "likely_wrong": audit.labels.likely_wrong,
            "label_issues": self.label_issues(self._listed()),
            **{name: self.copies(groups) for name, groups in self.groups.items()},
            "notices": list(audit.notices),
        }

    def label_issues(self, rows: Indices) -> list[Fields]:
        report = self.audit.labels
        return [
            record | {"suggested": report.alternative(row), "score": float(f"{report.scores[row]:.6g}")}
            for row, record in zip(rows.tolist(), self._rows(rows), strict=True)
        ]

    def copies(self, groups: Groups, most: int | None = None) -> list[Fields]:
        offsets = groups.offsets[: None if most is None else most + 1].tolist()
        rows = self._rows(groups.rows[: offsets[-1]])
        return [
            {"similarity": round(similarity, 4), "rows": rows[start:end]}
            for start, end, similarity in zip(
                offsets, offsets[1:], groups.similarities.tolist(), strict=False
            )
        ]

    def tables(self) -> Iterator[Any]:
        """A line for each row of each finding."""
        lines = [issue | {"finding": "label_issues"} for issue in self.label_issues(self._listed())]
        for name, groups in self.groups.items():
            for number, group in enumerate(self.copies(groups), 1):
                shared = {"finding": name, "group": number, "similarity": group["similarity"]}
                lines += [row | shared for row in group["rows"]]
        for start in range(0, len(lines) or 1, BLOCK_ROWS):
            block = [
                {name: _cell(value) for name, value in line.items()}
                for line in lines[start : start + BLOCK_ROWS]
            ]
            yield pa.Table.from_pylist(block, pa.schema(_COLUMNS.items()))

    def _listed(self) -> Indices:
        report = self.audit.labels
        return report.ranked[: max(ceil(LISTED_SHARE * len(self.audit.dataset)), 2 * report.likely_wrong)]

    def _rows(self, rows: Indices) -> list[Fields]:
        dataset = self.audit.dataset
        columns = rows, dataset.row_numbers[rows], self.audit.splits.membership[rows]
        texts = dataset.texts.take(to_arrow(rows)).to_pylist()
        return [
            {
                "row": number,
                "file": file,
                "split": _SPLITS[split],
                "text": text,
                "given": dataset.label_of(row),
            }
            for row, number, split, file, text in zip(
                *(each.tolist() for each in columns), dataset.files_of(rows), texts, strict=True
            )
        ]


def _cell(value: Any) -> Any:
    return "|".join(value) if isinstance(value, list) else value
