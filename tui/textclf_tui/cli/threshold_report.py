"""What thresholds do to validation and to test, for people."""

from collections.abc import Iterator

from textclf.analysis.targets import LabelOutcome, Outcome, ThresholdReport
from textclf.data.reading import listing
from textclf_tui.cli.console import print_table, say
from textclf_tui.display import percent
from textclf_tui.wording.scores import percent_range, target_text, threshold_text


def print_thresholds(report: ThresholdReport) -> None:
    if report.validation:
        _print_outcome("Validation", report.validation, report)
    elif report.thresholds:
        print_table(("", "Threshold"), [(name, threshold_text(t)) for name, t in report.thresholds.items()])
    if report.test:
        say()
        _print_outcome("Test, for information", report.test, None)


def print_headline(report: ThresholdReport) -> None:
    """Only the split that a result leads with."""
    if outcome := report.test or report.validation:
        _print_outcome("Test" if report.test else "Validation", outcome, report)


def earlier_targets(report: ThresholdReport) -> Iterator[str]:
    for target in dict.fromkeys(report.targets.values()):
        labels = [label for label, own in report.targets.items() if own == target]
        yield f"They were chosen as {target} for {listing(labels)}."


def _print_outcome(split: str, outcome: Outcome, report: ThresholdReport | None) -> None:
    """The thresholds and their targets are printed once, with the split that has the `report`."""
    header = [split, "Precision", "95% interval", "Recall", "95% interval", "Given"]
    rows = [[label, *_cells(own)] for label, own in outcome.per_class.items()]
    if report and report.thresholds:
        targets = [target_text(report.targets.get(label)) for label in outcome.per_class]
        header += ["Threshold", "Target" * any(targets)]
        for row, own, target in zip(rows, outcome.per_class.values(), targets, strict=True):
            row += [threshold_text(own.threshold), target]
    together = ["All labels", *_cells(outcome)]
    print_table(header, [*rows, together + [""] * (len(header) - len(together))])
    interval = percent_range(outcome.intervals["coverage"])
    say(f"Coverage: {percent(outcome.coverage)} ({interval}) of {outcome.rows:,} rows are given a label.")


def _cells(counts: Outcome | LabelOutcome) -> list[str]:
    intervals = counts.intervals
    return [
        percent(counts.precision),
        percent_range(intervals["precision"]),
        percent(counts.recall),
        percent_range(intervals["recall"]),
        f"{counts.predicted:,}",
    ]
