"""A comparison's findings in plain words, the same in every interface."""

from textclf.comparing.outcome import Gap, Outcome, PairTest
from textclf.comparing.pairing import FEWEST_ROWS, LabelChoice
from textclf.phrases import counted

_LABELS: dict[LabelChoice, str] = {
    "same": "",
    "original": ", with their original labels",
    "unchanged": " whose labels were not changed",
    "edited": ", with the edited labels",
}
EDITED_CAUTION = "Labels that were edited toward a model's answers flatter it, so this is no proof of a gain."


def scored_on(outcome: Outcome | None, split: str) -> str:
    """Such as "1,204 test rows, with their original labels"."""
    if not outcome:
        return f"each run's own {split} rows"
    return counted(outcome.rows, f"{split} row") + _LABELS[outcome.labels]


def verdict(test: PairTest) -> str:
    if not test.disagreements:
        return f"{test.session} and {test.baseline} give the same answer on every row."
    clear = {name: gap for name, gap in gaps(test).items() if gap.significant}
    if not clear:
        return f"No clear difference between {test.session} and {test.baseline}: it could be noise."
    better, worse = (
        [name for name, gap in clear.items() if (gap.difference > 0) == up] for up in (True, False)
    )
    if better and worse:
        split = f"beats {test.baseline} on {better[0]} and loses on {worse[0]}"
        return f"{test.session} {split}, both by more than noise."
    standing = "better" if better else "worse"
    return f"{test.session} is {standing} than {test.baseline} on {' and '.join(clear)}, by more than noise."


def gaps(test: PairTest) -> dict[str, Gap]:
    return {"accuracy": test.accuracy, "macro-F1": test.macro_f1}


def figures(test: PairTest) -> dict[str, str]:
    """What is behind the verdict, by what it measures."""
    if not test.disagreements:
        return {}
    rows = f"{test.fixed:,} fixed and {test.broken:,} broken, of {test.disagreements:,} answered differently"
    return {name: _gap_text(gap) for name, gap in gaps(test).items()} | {"rows": rows}


def _gap_text(gap: Gap) -> str:
    p = (
        "p < 0.001"
        if gap.p_corrected < 0.001
        else f"p = {gap.p_corrected:.{3 if gap.p_corrected < 0.1 else 2}f}"
    )
    return f"{points(gap.difference)} points (95% interval {points(gap.low)} to {points(gap.high)}), {p}"


def points(difference: float) -> str:
    """A difference of two shares, in percentage points. A small one keeps a digit that is not 0."""
    return f"{difference * 100:+z.{2 if 0 < abs(difference) < 0.001 else 1}f}"


def cautions(outcome: Outcome) -> list[str]:
    notes = (
        []
        if outcome.tests
        else [f"Too few rows to tell a difference from noise: a test needs {FEWEST_ROWS}."]
    )
    return notes + [EDITED_CAUTION] * (outcome.labels == "edited")


def noise_note(outcome: Outcome, split: str) -> str:
    """What the tests do and do not allow for."""
    note = "Noise is the luck of which rows were held out; training again adds some of its own."
    if len(outcome.tests) > 1:
        note += f" The p-values and intervals are corrected for testing {len(outcome.tests)} pairs."
    if split == "validation":
        note += " Each run chose its best epoch on validation, so these scores are a little high."
    return note
