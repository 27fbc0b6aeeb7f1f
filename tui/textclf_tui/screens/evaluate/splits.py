"""Which of a run's scores the Evaluate pane shows, and the row that switches between them."""

from dataclasses import dataclass

from textual.content import Content
from textual.message import Message

from textclf.analysis.scores import Scores
from textclf.sessions import RunView
from textclf.sessions.events import ACTIVE_STATES, SplitName
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import clickable, fitted, plain


@dataclass(frozen=True)
class Scored:
    key: str  # "test", "validation" for the epoch that is kept, or an epoch's number.
    split: SplitName
    epoch: int
    scores: Scores


def scored_splits(view: RunView, *, with_rows: bool = False) -> list[Scored]:
    """A session keeps the rows of one epoch only: the one that its model is from."""
    if not (best := view.best):
        return []
    epochs = [] if with_rows else view.epochs
    return [
        *([Scored("test", "test", best.epoch, view.test)] if view.test else []),
        Scored("validation", "validation", best.epoch, best.validation),
        *(Scored(str(each.epoch), "validation", each.epoch, each.validation) for each in epochs),
    ]


def choose(options: list[Scored], key: str | None, view: RunView) -> Scored:
    """Until the user picks one: the latest epoch while the run goes on, then its headline."""
    usual = options[-1] if view.state in ACTIVE_STATES and not view.test else options[0]
    return next((option for option in options if option.key == key), usual)


class SplitBar(LineView):
    _options: tuple[Scored, ...] = ()

    def show(self, options: list[Scored], chosen: Scored) -> None:
        self._options, self._chosen = tuple(options), chosen
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        if not self._options:
            return []
        chosen = self._chosen
        title = Content.assemble(
            (f" {chosen.split.title()} split", "bold"),
            (f" · epoch {chosen.epoch} · {chosen.scores.rows:,} rows", "$muted"),
        )
        named = [self._chip(option) for option in self._options if not option.key.isdigit()]
        epochs = [option for option in self._options if option.key.isdigit()]
        if not epochs:
            return [title + fitted(Content.assemble(*named, " "), width - title.cell_length, "right")]
        room = width - title.cell_length - sum(chip.cell_length for chip in named) - len(" epoch……") - 2
        fitting = max(room // (len(epochs[-1].key) + 2), 1)
        first = max(min(chosen.epoch - 1 - fitting // 2, len(epochs) - fitting), 0)
        chips = Content.assemble(
            *named,
            (" epoch" + "…" * (first > 0), "$muted"),
            *map(self._chip, epochs[first : first + fitting]),
            ("…" if first + fitting < len(epochs) else " ", "$muted"),
        )
        return [title + fitted(chips, width - title.cell_length, "right")]

    def _chip(self, option: Scored) -> Content:
        style = "bold reverse $secondary" if option is self._chosen else "$secondary"
        return clickable(plain(f" {option.key} ", style), f"pick({option.key!r})")

    def action_pick(self, key: str) -> None:
        self.post_message(self.Picked(key))

    @dataclass
    class Picked(Message):
        key: str
