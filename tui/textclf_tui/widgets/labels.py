"""Labels in their colours, by name and as the bars of an answer."""

from collections.abc import Callable, Mapping

from textual.content import Content

from textclf.sessions.events import Prediction
from textclf_tui.display import percent
from textclf_tui.widgets.bars import Bar
from textclf_tui.widgets.text import plain
from textclf_tui.wording.labels import Labels, label_names
from textclf_tui.wording.reasons import threshold_percent

Colour = Callable[[str], str]


def named(labels: Labels, colour: Colour) -> Content:
    if labels is None:
        return plain("abstains", "$warning")
    names = (plain(name, colour(name)) for name in label_names(labels))
    return Content(", ").join(names) or plain("no label", "$muted")


def answer_bars(prediction: Prediction, colour: Colour, thresholds: Mapping[str, float]) -> list[Bar]:
    """The labels that were given come first, then the rest by probability."""
    given = label_names(prediction.label)
    ranked = sorted(prediction.probabilities.items(), key=lambda pair: (pair[0] not in given, -pair[1]))
    needs = {label: threshold_percent(threshold) for label, threshold in thresholds.items()}
    width = max(map(len, needs.values()), default=0)

    def figures(label: str, p: float) -> str:
        against = f" {'≥' if p >= thresholds[label] else '<'} {needs[label]:>{width}}" if needs else ""
        return f"{percent(p):>6}{against}"

    return [Bar(label, p, figures(label, p), colour(label), label in given) for label, p in ranked]
