"""The pane's lists, and the bar that names them with their counts."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.content import Content

from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import clickable, fitted, plain


class Kind(NamedTuple):
    title: str
    about: str
    empty: str


LISTS = {
    "wrong": Kind("Likely wrong", "most suspect first", "No label looks wrong."),
    "conflicts": Kind("Conflicts", "one text with different labels", "No text has different labels."),
    "duplicates": Kind("Duplicates", "one text, more than once", "No text occurs twice."),
    "near": Kind("Near-duplicates", "texts that differ little", "No two texts are nearly the same."),
    "overlap": Kind("Overlap", "like texts in different splits", "The splits share no text."),
    "unlabelled": Kind("Unlabelled", "least certain first", "Every row has a label."),
    "search": Kind("Search", "", "No row matches."),
    "edits": Kind("Edits", "newest first", "No edits yet."),
}
ONE_LINE = 130  # Columns from which the bar needs only one.


class ListBar(LineView):
    active = ""
    counts: Mapping[str, str] = {}

    def show(self, active: str, counts: Mapping[str, str]) -> None:
        self.active, self.counts = active, counts
        self.redraw()

    def on_resize(self) -> None:
        self.styles.height = 1 if self.size.width >= ONE_LINE else 2

    def draw(self, width: int, height: int) -> list[Content]:
        """Each name has a fixed place, which a changing count does not move."""
        names = list(LISTS)
        across = len(names) // min(height, 2)
        needs = [max(len(LISTS[name].title) for name in names[at::across]) for at in range(across)]
        spare = min((width - sum(needs)) // across, 12)
        cells = [fitted(self._entry(name), needs[at % across] + spare) for at, name in enumerate(names)]
        return [Content().join(cells[start : start + across]) for start in range(0, len(cells), across)]

    async def action_choose(self, name: str) -> None:
        await self.app.run_action(f"show_list({name!r})", self.parent)

    def _entry(self, name: str) -> Content:
        title, count = LISTS[name].title, self.counts.get(name, "")
        if name == self.active:
            entry = plain(f" {title} {count}".rstrip() + " ", "bold reverse $secondary")
        else:
            entry = Content.assemble((f" {title} ", "$muted"), (count, "$muted" if count == "0" else "bold"))
        return clickable(entry, f"choose({name!r})")
