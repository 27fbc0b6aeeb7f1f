"""One answer: its label, any warning, and a bar for each class."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from textclf.sessions.events import Prediction, Prompt
from textclf_tui.display import percent
from textclf_tui.widgets.bars import Bar, Bars
from textclf_tui.widgets.text import plain, set_titles

Colour = Callable[[str], str]


def given_labels(prediction: Prediction) -> list[str]:
    return [prediction.label] if isinstance(prediction.label, str) else prediction.label


def named(prediction: Prediction, colour: Colour) -> Content:
    names = [plain(label, colour(label)) for label in given_labels(prediction)]
    return Content(", ").join(names) or plain("no label", "$muted")


class AnswerPanel(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._headline, self._bars = Static(id="headline"), Bars()
        self._bars.thicken = True
        self.prompt: Prompt | None = None

    def compose(self) -> ComposeResult:
        yield self._headline
        yield self._bars

    def show(self, prompt: Prompt, colour: Colour, positive: str | None) -> None:
        self.prompt, prediction = prompt, prompt.prediction
        given = given_labels(prediction)
        headline = named(prediction, colour).stylize("bold")
        if isinstance(prediction.label, str):
            headline += plain(f"  {percent(prediction.confidence)}")
            note = "" if positive is None else f"the positive class is {positive} · "
        else:
            note = "▸ is over its threshold · "
        warning = plain(f"! {prediction.warning}" if prediction.warning else "", "$warning")
        ranked = sorted(prediction.probabilities.items(), key=lambda pair: (pair[0] not in given, -pair[1]))
        bars = [Bar(label, p, f"{percent(p):>6}", colour(label), label in given) for label, p in ranked]
        self._show(Content("\n").join([headline, warning]), bars, f"{note}checkpoint of epoch {prompt.epoch}")

    def show_message(self, message: Content, labels: list[str], colour: Colour) -> None:
        self.prompt = None
        self._show(message, [Bar(label, 0, f"{percent(None):>6}", colour(label)) for label in labels], "")

    def _show(self, headline: Content, bars: list[Bar], note: str) -> None:
        set_titles(self, plain("Answer"), plain(note))
        self._headline.update(headline, layout=False)
        self._bars.show(bars)
