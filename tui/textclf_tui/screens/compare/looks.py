"""What tells the runs of a comparison apart on every page."""

from collections.abc import Mapping, Sequence

from textual.content import Content

from textclf.comparing import Run
from textclf.comparing.curves import Axis, Curves, Measure
from textclf_tui.screens.compare.overlay import Line
from textclf_tui.theme import LabelColours
from textclf_tui.widgets.text import ending, plain


class RunLooks:
    """A session keeps its colour from one comparison to the next, and its letter goes wherever that does."""

    def __init__(self) -> None:
        self._palette = LabelColours()
        self._colours: dict[str, str] = {}

    def colour(self, run: Run) -> str:
        path = str(run.session.path)
        if path not in self._colours:
            self._colours[path] = self._palette(path, self._colours)
        return self._colours[path]

    def letter(self, run: Run) -> Content:
        return plain(run.letter, f"bold {self.colour(run)}")

    def named(self, run: Run) -> Content:
        return self.letter(run) + plain(f" {run.name}", self.colour(run))

    def named_among(self, run: Run, runs: Sequence[Run], width: int) -> Content:
        name = telling_part(run.name, [each.name for each in runs], width - len(run.letter) - 1)
        return self.letter(run) + plain(f" {name}", self.colour(run))

    def lines(
        self, curves: Mapping[Run, Curves], measure: Measure, axis: Axis, smoothing: float = 0
    ) -> list[Line]:
        return [
            Line(run.letter, self.colour(run), own[measure, axis].smoothed(smoothing))
            for run, own in curves.items()
        ]

    def legend(self, runs: Sequence[Run], width: int) -> Content:
        room = width // len(runs) - 4
        if room < 2:
            return Content(" ").join(map(self.letter, runs))
        return Content("  ").join(self.named_among(run, runs, room + 2) for run in runs)


def telling_part(name: str, names: Sequence[str], width: int) -> str:
    """Its end, unless another of `names` ends so too: then the last part in which they differ."""
    alike = {each for each in names if ending(each, width) == ending(name, width)}
    if len(alike) < 2:
        return ending(name, width)
    shared = next(count for count in range(len(name) + 1) if len({each[-count - 1 :] for each in alike}) > 1)
    return ending(name[: max(len(name) - shared, width - 1)], width - 1) + "…"
