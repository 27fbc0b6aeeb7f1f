"""The headline scores, each beside what it should be judged against."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Digits, Static

from textclf.analysis.scores import Scores
from textclf_tui.display import decimal, percent
from textclf_tui.widgets.text import plain, set_titles
from textclf_tui.wording.scores import decimal_range, percent_range


class Tile(Vertical):
    """A tall screen shows the large digits, and a short one the small."""

    def compose(self) -> ComposeResult:
        yield Digits()
        yield Static(classes="small")
        yield Static(classes="interval")

    def show(self, title: str, value: str, interval: str, note: Content) -> None:
        set_titles(self, plain(title), note)
        self.query_one(Digits).update(value)
        self.query_one(".small", Static).update(
            plain(value) + plain(f" {interval}", "not bold $muted"), layout=False
        )
        self.query_one(".interval", Static).update(plain(interval and f"95%: {interval}"), layout=False)


class ScoreTiles(Horizontal):
    def compose(self) -> ComposeResult:
        for _ in range(4):
            yield Tile(classes="panel")

    def show(self, scores: Scores, multilabel: bool) -> None:
        baseline, intervals = scores.baseline, scores.intervals()
        over = plain("label mean" if multilabel else "class mean")
        if scores.positive is not None:
            over = plain(f"for {scores.positive}")
        contents = [
            (
                "Exact match" if multilabel else "Accuracy",
                percent(scores.accuracy),
                percent_range(intervals["accuracy"]),
                _against(baseline.accuracy),
            ),
            (
                "Macro-F1",
                percent(scores.macro_f1),
                percent_range(intervals["macro_f1"]),
                _against(baseline.macro_f1),
            ),
            ("ROC-AUC", decimal(scores.roc_auc), decimal_range(intervals["roc_auc"]), over),
            (
                "Avg precision",
                decimal(scores.average_precision),
                decimal_range(intervals["average_precision"]),
                over,
            ),
        ]
        for tile, content in zip(self.query(Tile), contents, strict=True):
            tile.show(*content)


def _against(baseline: float | None) -> Content:
    return plain(f"majority {percent(baseline)}")
