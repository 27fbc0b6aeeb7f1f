"""The result of `train` or `evaluate`, for people or as JSON."""

from textclf.analysis.scores import Scores
from textclf.data.reading import clip
from textclf.sessions import Result
from textclf_tui.cli.console import print_json, print_table, say
from textclf_tui.cli.narration import label_text
from textclf_tui.display import decimal, duration, percent

MOST_MATRIX_CLASSES = 10
MOST_CONFUSIONS = 10


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print_json(result.model_dump())
        return
    splits = {name: s for name, s in (("Validation", result.validation), ("Test", result.test)) if s}
    if not splits:
        return
    name, headline = list(splits.items())[-1]
    say()
    _print_overview(splits, headline)
    say()
    _print_classes(name, headline)
    if any(true != predicted for true, predicted, _ in headline.confusion):
        say()
        _print_confusion(headline)
    say()
    speed = f"{result.rows_per_second:,.0f} rows/s on {result.device}"
    say(f"Best epoch {result.best_epoch}; {result.state} after {duration(result.seconds.fit)}, {speed}")
    say(f"Session {result.session}")


def _print_overview(splits: dict[str, Scores], headline: Scores) -> None:
    rows = [
        (
            name,
            f"{s.rows:,}",
            percent(s.accuracy),
            percent(s.macro_f1),
            decimal(s.roc_auc),
            decimal(s.average_precision),
        )
        for name, s in splits.items()
    ]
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
    columns = 6 if scores.confusion else 8
    header = (split, "Precision", "Recall", "F1", "Support", "ROC-AUC", "Avg precision", "Threshold")
    rows = [
        (
            name,
            *map(percent, (s.precision, s.recall, s.f1)),
            f"{s.support:,}",
            *map(decimal, (s.roc_auc, s.average_precision, s.threshold)),
        )
        for name, s in scores.per_class.items()
    ]
    print_table(header[:columns], [row[:columns] for row in rows])


def _print_confusion(scores: Scores) -> None:
    labels = list(scores.per_class)
    if len(labels) > MOST_MATRIX_CLASSES:
        errors = sorted((cell for cell in scores.confusion if cell[0] != cell[1]), key=lambda cell: -cell[2])
        worst = [(labels[true], labels[given], f"{rows:,}") for true, given, rows in errors[:MOST_CONFUSIONS]]
        print_table(("True", "Predicted", "Rows"), worst, text_columns=2)
        return
    counts = {(true, predicted): rows for true, predicted, rows in scores.confusion}
    places = range(len(labels))
    matrix = [(labels[true], *(f"{counts.get((true, given), 0):,}" for given in places)) for true in places]
    print_table(("True \\ predicted", *(clip(label, 12) for label in labels)), matrix)
