"""What one run answered on one split, and what its label edits did to those rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from textclf.analysis.decision import Decision
from textclf.analysis.problem import Floats, Problem, Targets, Truth
from textclf.answers import Answers
from textclf.comparing.runs import Run
from textclf.data import hash_texts
from textclf.data.arrays import Strings
from textclf.edits.records import Drop, EditLog, Label, Rename, as_hashes
from textclf.errors import SessionError
from textclf.sessions.events import SplitName
from textclf.sessions.rows import read_predictions, trained_hashes

Hashes = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class AnswerSheet:
    run: Run
    texts: Strings
    hashes: Hashes
    truth: Truth
    answers: Targets
    confidences: Floats
    renames: list[Rename]
    relabelled: Hashes  # Texts whose label here may not be the source's.
    dropped: Hashes
    trained: Hashes

    @property
    def multilabel(self) -> bool:
        return self.answers.ndim == 2


def read_sheet(run: Run, split: SplitName) -> AnswerSheet:
    decision = _decision(run, split)
    rows = read_predictions(run.session, split, decision.problem)
    answers = decision.answers(rows.probabilities)
    confidences = Answers(
        decision.problem, rows.probabilities, answers, np.ones(len(answers), bool)
    ).confidences
    try:
        edits = EditLog.parse(run.session.saved_edits(), str(run.session.edits_file)).edits
    except (OSError, UnicodeDecodeError) as error:
        raise SessionError("Damaged session", str(error)) from None
    # A run scores the original test labels too whenever they differ, so without that score none does.
    untouched = split == "test" and run.view.test_original is None
    return AnswerSheet(
        run,
        rows.texts,
        hash_texts(rows.texts),
        rows.truth,
        answers,
        confidences,
        renames=[edit for edit in edits if isinstance(edit, Rename)],
        relabelled=as_hashes(t for e in edits if isinstance(e, Label) and not untouched for t in e.texts),
        dropped=as_hashes(text for edit in edits if isinstance(edit, Drop) for text in edit.texts),
        # A refit comes after the validation rows are answered, and before the test rows are.
        trained=trained_hashes(run.session, run.refitted and split == "test"),
    )


def _decision(run: Run, split: SplitName) -> Decision:
    """The model card's way from probabilities to labels. The log has it too, and outlasts the weights."""
    data, scores = run.view.data, run.scores(split)
    if not (data and scores):
        raise SessionError(f"No {split} rows", f"{run.name} has not scored any")
    problem = Problem(task=data.task, labels=data.labels, positive=data.positive, majority=[])
    thresholds = [each.threshold for each in scores.per_class.values() if each.threshold is not None]
    return Decision(problem=problem, scale=[1], bias=[0], thresholds=thresholds or None)
