"""What thresholds do to validation and to test, for people."""

from collections.abc import Iterator

from textclf.analysis.targets import LabelOutcome, Outcome, Target, ThresholdReport
from textclf.phrases import listing
from textclf_tui.cli.console import print_table, say
from textclf_tui.display import percent
from textclf_tui.wording.scores import percent_range, target_mark, threshold_text

_MARKS = {"✗": "The target is not met.", "?": "The target is met on too few rows to rely on."}


def print_thresholds(report: ThresholdReport) -> None:
    if report.validation:
        _print_outcome("Validation", report.validation, report)
    elif report.thresholds:
        print_table(("", "Threshold"), [(name, threshold_text(t)) for name, t in report.thresholds.items()])
    if report.test:
        say()
        say("Test, for information:")
        _print_outcome("Test", report.test, None)


def print_headline(report: ThresholdReport, split: str) -> None:
    """Only the split that a result leads with."""
    if outcome := report.test or report.validation:
        _print_outcome(split, outcome, report)


def earlier_targets(report: ThresholdReport) -> Iterator[str]:
    for target, labels in _labels_by_target(report).items():
        yield f"They were chosen as {target} for {listing(labels)}."


def _labels_by_target(report: ThresholdReport) -> dict[Target, list[str]]:
    labels: dict[Target, list[str]] = {}
    for label, target in report.targets.items():
        labels.setdefault(target, []).append(label)
    return labels


def _print_outcome(split: str, outcome: Outcome, report: ThresholdReport | None) -> None:
    """The thresholds and their targets are printed once, with the split that has the `report`."""
    header = [split, "Precision", "95% interval", "Recall", "95% interval", "Given"]
    rows = [[label, *_cells(own)] for label, own in outcome.per_class.items()]
    marks = []
    if report and report.thresholds:
        marks = [_mark(report, label) for label in outcome.per_class]
        header += ["Threshold"]
        for row, own, mark in zip(rows, outcome.per_class.values(), marks, strict=True):
            row += [f"{mark} {threshold_text(own.threshold)}".lstrip()]
    together = ["All labels", *_cells(outcome)]
    print_table(header, [*rows, together + [""] * (len(header) - len(together))])
    if report and report.thresholds:
        _print_targets(report, list(outcome.per_class), marks)
    interval = percent_range(outcome.intervals["coverage"])
    say(f"Coverage: {percent(outcome.coverage)} ({interval}) of {outcome.rows:,} rows are given a label.")


def _mark(report: ThresholdReport, label: str) -> str:
    """Targets are met on validation, whichever split is shown."""
    return target_mark(report.validation, label, report.targets.get(label))


def _print_targets(report: ThresholdReport, every_label: list[str], marks: list[str]) -> None:
    for target, labels in _labels_by_target(report).items():
        if target.aim != "threshold":
            which = "each label" if len(labels) == len(every_label) else listing(labels)
            say(f"Target: {target} for {which}.")
    for mark, meaning in _MARKS.items():
        if mark in marks:
            say(f"{mark} {meaning}")


def _cells(counts: Outcome | LabelOutcome) -> list[str]:
    intervals = counts.intervals
    return [
        percent(counts.precision),
        percent_range(intervals["precision"]),
        percent(counts.recall),
        percent_range(intervals["recall"]),
        f"{counts.predicted:,}",
    ]
