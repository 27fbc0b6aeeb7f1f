"""The selected row: as it was written, and as the model will see it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content, Span

from textclf.errors import TextclfError
from textclf_tui.screens.data.cells import MATCH, steady
from textclf_tui.screens.data.statistics import NOTE, Statistics, caveats, waiting
from textclf_tui.widgets.prose import Prose
from textclf_tui.widgets.text import key_hint, plain

if TYPE_CHECKING:
    from textclf.browsing import Pattern
    from textclf.text.pipeline import TokenView

PART_CHARACTERS = 20_000
MATCH_MARGIN = 200  # A match may begin or end this far out of sight.
NO_ROW = "No row is selected. Press / to search or o to open data."
UNKNOWN, CUT, SCISSORS = "underline $warning", "strike $muted", "bold reverse $error"


@dataclass(frozen=True)
class SelectedRow:
    number: int  # From 0.
    title: Content
    text: str
    pattern: Pattern | None


class RowText(Prose):
    """A text of any size, in parts that are each quick to wrap."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", "Earlier part", tooltip="The part before, in a very long text"),
        Binding("right", "turn(1)", "Later part", tooltip="The part after, in a very long text"),
        Binding("home", "turn(-1e9)", show=False),
        Binding("end", "turn(1e9)", show=False),
    ]

    row: SelectedRow | None = None
    part = 0
    _hints: Sequence[Content] = ()

    @property
    def parts(self) -> int:
        return ceil(len(self.row.text) / PART_CHARACTERS) if self.row else 0

    def show(self, row: SelectedRow | None) -> None:
        self.row, self.part = row, 0
        self.border_title = row.title if row else "Row"
        self._show_part()

    def offer_tokens(self, offered: bool) -> None:
        self._hints = [key_hint("m", "model's view", "app.simulate_key('m')")] * offered
        self._caption()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "turn" or self.parts > 1

    def action_turn(self, parts: float) -> None:
        self.part = int(min(max(self.part + parts, 0), self.parts - 1))
        self._show_part()
        if parts > 1:
            self.scroll_to_character(PART_CHARACTERS * 4)

    def prose(self) -> Content:
        if not self.row:
            return plain(NO_ROW, "$muted")
        start = self.part * PART_CHARACTERS
        return Content(steady(self.row.text[start : start + PART_CHARACTERS], multiline=True))

    def decorated(self, content: Content, start: int, end: int) -> Content:
        if not (self.row and self.row.pattern):
            return content
        found = self.row.pattern.spans(content.plain, max(start - MATCH_MARGIN, 0), end + MATCH_MARGIN)
        return content.add_spans([Span(begins, ends, MATCH) for begins, ends in found])

    def _caption(self) -> None:
        parts = plain(f"part {self.part + 1} of {self.parts}", "bold")
        self.border_subtitle = Content("  ").join([parts, *self._hints][self.parts < 2 :]) or None

    def _show_part(self) -> None:
        self._caption()
        self.renew()
        found = self.row.pattern.spans(self.prose().plain, most=1) if self.row and self.row.pattern else []
        self.scroll_to_character(found[0][0] if found else 0)


class RowTokens(Prose):
    BORDER_TITLE = "As the model sees it"

    row: SelectedRow | None = None
    statistics: Statistics | None = None

    def show(self, row: SelectedRow | None, statistics: Statistics | None) -> None:
        self.row, self.statistics = row, statistics
        self.renew()
        self.scroll_to_character(0)

    def prose(self) -> Content:
        self.border_subtitle = None
        if not self.row:
            return plain(NO_ROW, "$muted")
        view = self.statistics.model_view.get() if self.statistics else None
        if view is None or isinstance(view, TextclfError):
            return waiting(view, "Building the vocabulary…")
        seen = view.see(self.row.text)
        self.border_subtitle = _tally(seen.tokens, seen.whole)
        by_pieces = view.unit == "n-grams" and not all(token.known for token in seen.tokens)
        notes = [
            "An unknown word still counts by its pieces." if by_pieces else "",
            "" if seen.tokens else "Cleaning leaves nothing of this text.",
            "" if seen.whole else "Only the kept end of this very long text is shown.",
            "Words that only the pretrained vectors know are marked too." if view.ignores_vectors else "",
        ]
        lines = [_marked(seen.tokens), *(plain(note, NOTE) for note in notes), *caveats(view)]
        return Content("\n").join(line for line in lines if line)


def _marked(tokens: list[TokenView]) -> Content:
    kept = Content(" ").join(_token(token) for token in tokens if token.kept)
    if not (lost := " ".join(token.text for token in tokens if not token.kept)):
        return kept
    pieces = [kept, Content.styled("✂cut", SCISSORS), Content.styled(steady(lost), CUT)]
    return Content(" ").join(pieces if tokens[0].kept else reversed(pieces))


def _token(token: TokenView) -> Content:
    return Content(steady(token.text)) if token.known else Content.styled(f"‹{steady(token.text)}›", UNKNOWN)


def _tally(tokens: list[TokenView], whole: bool) -> Content:
    more = "" if whole else "+"
    unknown, cut = sum(t.kept and not t.known for t in tokens), sum(not t.kept for t in tokens)
    facts = [plain(f"{len(tokens):,}{more} token{'s' * (len(tokens) != 1)}")]
    facts += [plain(f"{unknown:,} ‹unknown›", "$warning")] * bool(unknown)
    facts += [plain(f"{cut:,}{more} cut", "$error")] * bool(cut)
    return Content(" · ").join(facts)
