"""The result of `train` or `evaluate`, for people or as JSON."""

import sys
from pathlib import Path

from textclf.analysis.scores import JudgedRow, Scores
from textclf.analysis.targets import ThresholdReport
from textclf.phrases import clip
from textclf.sessions import Result, Session
from textclf.settings import MODELS
from textclf_tui.cli.console import print_json, print_notices, print_table, say
from textclf_tui.cli.threshold_report import print_headline
from textclf_tui.display import decimal, duration, percent
from textclf_tui.wording.labels import label_text
from textclf_tui.wording.scores import decimal_range, percent_range

MOST_MATRIX_CLASSES = 10
MOST_CONFUSIONS = 10


def print_result(result: Result, as_json: bool, scored_data: str | None = None) -> None:
    """`scored_data` names what the result's `test` is of, where that is not the run's own split."""
    print_notices(*(result.thresholds.notices if result.thresholds else ()))
    if as_json:
        print_json(result.model_dump())
        return
    named = (
        {"Given data": result.test} if scored_data else {"Validation": result.validation, "Test": result.test}
    )
    splits = {name: scores for name, scores in named.items() if scores}
    if not splits:
        return
    name, headline = list(splits.items())[-1]
    if result.test_original:
        splits["Test, labels unedited"] = result.test_original
    say()
    if scored_data:
        say(f"Scores of {Path(result.session).name} on {scored_data}:")
    _print_overview(splits, headline)
    say()
    _print_classes(name, headline)
    if any(true != predicted for true, predicted, _ in headline.confusion):
        say()
        _print_confusion(headline)
    if result.thresholds and result.thresholds.state == "saved":
        _print_saved_thresholds(result.thresholds, name)
    if result.errors is not None:
        say()
        _print_errors(name, result.errors)
    say()
    if not scored_data:
        _print_training(result)
    say(f"Session {result.session}")


def _print_training(result: Result) -> None:
    model = MODELS[Session(Path(result.session)).manifest.settings["model"]]
    kept = "Last" if model.keeps_last_epoch else "Best"
    speed = f"{result.rows_per_second:,.0f} rows/s on {result.device}"
    say(f"{kept} epoch {result.best_epoch}; {result.state} after {duration(result.seconds.fit)}, {speed}")


def _print_overview(splits: dict[str, Scores], headline: Scores) -> None:
    rows: list[tuple[str, ...]] = []
    for name, s in splits.items():
        values = (*map(percent, (s.accuracy, s.macro_f1)), *map(decimal, (s.roc_auc, s.average_precision)))
        rows.append((name, f"{s.rows:,}", *values))
        intervals = s.intervals()
        shares = (percent_range(intervals[score]) for score in ("accuracy", "macro_f1"))
        areas = (decimal_range(intervals[score]) for score in ("roc_auc", "average_precision"))
        rows.append(("  95% interval", "", *shares, *areas))
    baseline = headline.baseline
    always = f"Always {label_text(baseline.label)}"
    rows.append(
        (always, f"{headline.rows:,}", percent(baseline.accuracy), percent(baseline.macro_f1), "", "")
    )
    accuracy = "Accuracy" if headline.confusion else "Exact match"
    print_table(("", "Rows", accuracy, "Macro-F1", "ROC-AUC", "Avg precision"), rows)
    if headline.positive is not None:
        say(f"The positive class is {headline.positive}.")


def _print_classes(split: str, scores: Scores) -> None:
    header = [split, "Precision", "Recall", "F1", "F1 interval", "Support", "ROC-AUC"]
    header += [] if scores.confusion else ["Avg precision", "Threshold"]
    rows = [
        (
            name,
            *map(percent, (s.precision, s.recall, s.f1)),
            percent_range(scores.intervals(name)["f1"]),
            f"{s.support:,}",
            *map(decimal, (s.roc_auc, s.average_precision, s.threshold)),
        )
        for name, s in scores.per_class.items()
    ]
    print_table(header, [row[: len(header)] for row in rows], optional=("Avg precision", "ROC-AUC"))


def _print_confusion(scores: Scores) -> None:
    labels = list(scores.per_class)
    if len(labels) > MOST_MATRIX_CLASSES:
        worst = [(p.true, p.predicted, f"{p.rows:,}") for p in scores.confused_pairs()[:MOST_CONFUSIONS]]
        print_table(("True", "Predicted", "Rows"), worst, text_columns=2)
        return
    counts = {(true, predicted): rows for true, predicted, rows in scores.confusion}
    places = range(len(labels))
    matrix = [(labels[true], *(f"{counts.get((true, given), 0):,}" for given in places)) for true in places]
    headings = [clip(label, 12) for label in labels] if sys.stdout.isatty() else labels
    print_table(("True \\ predicted", *headings), matrix)


def _print_saved_thresholds(report: ThresholdReport, split: str) -> None:
    say()
    say("The scores above are the model's as trained. With the saved thresholds, which predict follows:")
    say()
    print_headline(report, split)


def _print_errors(split: str, errors: list[JudgedRow]) -> None:
    if not errors:
        say(f"{split} has no such rows.")
        return
    rows = [
        (
            f"{percent(row.confidence):>6}",
            label_text(row.true),
            label_text(row.predicted),
            row.text,
        )
        for row in errors
    ]
    say(f"{split}, the most confident first:")
    print_table(("Sure", "True", "Predicted", "Text"), rows, text_columns=4, excerpts=True)
