"""Lining up several runs' answers by text, and finding labels that are fair to all of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from textclf.analysis.problem import Floats
from textclf.comparing.answer_sheet import AnswerSheet, Hashes
from textclf.comparing.classes import common_classes
from textclf.comparing.label_sets import LabelSets
from textclf.comparing.runs import Run
from textclf.data.arrays import Indices, Mask, Strings
from textclf.phrases import counted, listing

# "same" where no label differs. The others are, in order, from the fairest to the least fair.
LabelChoice = Literal["same", "original", "unchanged", "edited"]
NO_LABEL = -1
FEWEST_ROWS = 20  # With fewer, a test could find only an enormous difference.


@dataclass(frozen=True, eq=False)
class Pairing:
    """One column for each text that every run was scored on. Labels and answers are codes of `sets`."""

    runs: list[Run]
    sets: LabelSets
    texts: Strings
    text_rows: Indices  # Where each column is in `texts`.
    answers: Indices  # A row for each run.
    confidences: Floats
    labels: dict[LabelChoice, Indices]  # NO_LABEL where a choice leaves the text out.
    common_names: dict[str, dict[str, str]]  # By run, which of `sets.classes` each of its labels counts as.
    same_rows: bool
    notices: list[str]


class UnpairedError(Exception):
    """Says why some runs' answers cannot be set side by side."""


def pair(sheets: Sequence[AnswerSheet]) -> Pairing:
    if len({sheet.multilabel for sheet in sheets}) > 1:
        raise UnpairedError("one task is multi-label and the other is not")
    distinct = [np.unique(sheet.hashes, True, True) for sheet in sheets]
    shared = reduce(lambda a, b: np.intersect1d(a, b, True), (hashes for hashes, _, _ in distinct))
    if not len(shared):
        raise UnpairedError("they were not scored on the same rows, and share none")
    classes = common_classes([sheet.truth.labels for sheet in sheets], [sheet.renames for sheet in sheets])
    sets = LabelSets(classes.names, sheets[0].multilabel)
    firsts, labels, answers = [], [], []
    for sheet, places, (hashes, first_copy, text_of) in zip(sheets, classes.places, distinct, strict=True):
        given, columns = sets.encode(sheet.truth.targets, places), np.searchsorted(hashes, shared)
        agreed = given[first_copy]
        agreed[text_of[given != agreed[text_of]]] = NO_LABEL
        firsts.append(first_copy[columns])
        labels.append(agreed[columns])
        answers.append(sets.encode(sheet.answers[firsts[-1]], places))

    conflicting = (np.array(labels) == NO_LABEL).any(axis=0)
    trained = np.array([_among(shared, sheet.trained) for sheet in sheets])
    unevenly_seen = trained.any(axis=0) & ~trained.all(axis=0) & ~conflicting
    kept = ~(conflicting | unevenly_seen)
    if not kept.any():
        raise UnpairedError("each row that they share was trained on by one of them, or has two labels")
    choices, label_notices = _label_choices(sheets, np.array(labels)[:, kept], shared[kept])

    same_rows = all(len(hashes) == len(shared) for hashes, _, _ in distinct)
    notices = [] if same_rows else [_other_rows(sheets, [hashes for hashes, _, _ in distinct], shared)]
    copies = max(int(_among(sheet.hashes, shared).sum()) for sheet in sheets) - len(shared)
    if copies:
        notices.append(f"Each text counts once, which leaves out {counted(copies, 'copy', 'copies')}.")
    if count := int(conflicting.sum()):
        notices.append(f"Left out {counted(count, 'text')} whose copies have different labels.")
    if count := int(unevenly_seen.sum()):
        notices.append(f"Left out {counted(count, 'text')} that only some of the runs were trained on.")
    return Pairing(
        [sheet.run for sheet in sheets],
        sets,
        sheets[0].texts,
        firsts[0][kept],
        np.array(answers)[:, kept],
        np.array([sheet.confidences[rows[kept]] for sheet, rows in zip(sheets, firsts, strict=True)]),
        choices,
        {
            sheet.run.name: {
                label: sets.classes[p] for label, p in zip(sheet.truth.labels, places, strict=True)
            }
            for sheet, places in zip(sheets, classes.places, strict=True)
        },
        same_rows,
        [*notices, *label_notices, *classes.notices, *_unknown_classes(sheets, classes.places, sets.classes)],
    )


def _label_choices(
    sheets: Sequence[AnswerSheet], labels: Indices, hashes: Hashes
) -> tuple[dict[LabelChoice, Indices], list[str]]:
    """A label that was edited toward one model's answer would pass for a gain, so the source's come first."""
    by_age = sorted(range(len(sheets)), key=lambda place: sheets[place].run.session.manifest.created)
    labels, columns = labels[by_age], np.arange(len(hashes))
    touched = np.array([_among(hashes, sheets[place].relabelled) for place in by_age])
    known = ~touched.all(axis=0)
    original = np.where(known, labels[touched.argmin(axis=0), columns], NO_LABEL)
    unchanged = (labels == original).all(axis=0)
    if unchanged.all():
        return {"same": original}, []
    if ((labels != original) & ~touched).any(axis=0).mean() > 0.5:
        raise UnpairedError("they give most of their rows different labels, so the tasks differ")

    newest = len(sheets) - 1 - touched[::-1].argmax(axis=0)  # The last to edit it, or else the last of all.
    choices: dict[LabelChoice, Indices] = {}
    notices = []
    if count := int((known & ~unchanged).sum()):
        choices["original"] = original
        notices.append(f"Their own labels differ on {counted(count, 'row')}; here all get the same ones.")
    if count := int((~known).sum()):
        notices.append(
            f"Every run has an edited label for {counted(count, 'row')}, so the original is not known."
        )
    choices |= {"unchanged": np.where(unchanged, original, NO_LABEL), "edited": labels[newest, columns]}
    return {name: codes for name, codes in choices.items() if (codes != NO_LABEL).any()}, notices


def _other_rows(sheets: Sequence[AnswerSheet], distinct: Sequence[Hashes], shared: Hashes) -> str:
    unshared = np.setdiff1d(np.concatenate(distinct), shared)
    dropped = int(_among(unshared, np.concatenate([sheet.dropped for sheet in sheets])).sum())
    sizes = listing([f"{len(hashes):,}" for hashes in distinct]).replace("'", "")
    notice = f"They were not scored on the same rows: {len(shared):,} are shared, of {sizes}."
    if dropped:
        return f"{notice} Edits dropped {dropped:,}, and no run is scored on those."
    if len({sheet.run.session.manifest.settings.get("seed", 0) for sheet in sheets}) > 1:
        return f"{notice} The seed decides which rows are held out."
    return notice


def _unknown_classes(sheets: Sequence[AnswerSheet], places: list[list[int]], names: list[str]) -> list[str]:
    learned = [
        set(own[: len(sheet.run.view.data.labels)] if sheet.run.view.data else own)
        for sheet, own in zip(sheets, places, strict=True)
    ]
    return [
        f"{sheet.run.name} did not learn {listing([names[p] for p in sorted(missing)], 'or', most=5)}."
        for sheet, own in zip(sheets, learned, strict=True)
        if (missing := set().union(*learned) - own)
    ]


def _among(hashes: Hashes, others: Hashes) -> Mask:
    """As np.isin, which is several times slower on numbers that are spread so widely."""
    if not len(others):
        return np.zeros(len(hashes), bool)
    others = np.sort(others)
    found: Mask = others[np.searchsorted(others, hashes).clip(max=len(others) - 1)] == hashes
    return found
