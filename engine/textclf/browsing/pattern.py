"""A search that no pattern can turn into a hang."""

import time
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from textclf.browsing.query import Query
from textclf.browsing.scanning import blocks
from textclf.cancelling import Cancelled
from textclf.data.arrays import Mask, Strings, strings, to_numpy
from textclf.errors import SettingsError

# An ordinary search takes about a thirtieth of this allowance.
SECONDS_ALLOWED, SECONDS_ALLOWED_A_BYTE = 3.0, 3e-8
HIGHLIGHT_SECONDS, USUAL_HIGHLIGHT_SECONDS = 0.08, 0.001
Span = tuple[int, int]
_SPECIAL = regex.compile(r"[\\.^$|?*+()\[\]{}]")


class Pattern:
    """RE2 decides which rows match, in linear time. It gives no spans, so `regex` finds those."""

    def __init__(self, query: Query) -> None:
        # A text's line breaks are shown as spaces, so a typed space finds them too.
        source = query.search if query.regex else _SPECIAL.sub(r"\\\g<0>", query.search).replace(" ", r"\s")
        self._options = pc.MatchSubstringOptions(source, ignore_case=not query.match_case)
        try:
            self._match(strings([""]))
        except pa.ArrowInvalid as error:
            raise SettingsError("Bad pattern", str(error).partition(": ")[2]) from None
        self._overtime = 0.0
        self._highlighter: regex.Pattern[str] | None
        try:
            self._highlighter = regex.compile(source, 0 if query.match_case else regex.IGNORECASE)
        except (regex.error, RecursionError):
            self._highlighter = None

    def matches(self, texts: Strings, cancelled: Cancelled = None) -> Mask:
        found = [np.empty(0, bool)]
        deadline = time.thread_time() + SECONDS_ALLOWED
        for block in blocks(texts, cancelled):
            if time.thread_time() > deadline:
                raise SettingsError("Pattern too slow", advice="Use fewer or shorter repeats.")
            found.append(self._match(block))
            deadline += block.nbytes * SECONDS_ALLOWED_A_BYTE
        return np.concatenate(found)

    def spans(self, text: str, start: int = 0, end: int | None = None, most: int = 500) -> list[Span]:
        """Where to highlight. A pattern that runs out of time highlights nothing from then on."""
        if not self._highlighter:
            return []
        began = time.thread_time()
        try:
            found = self._highlighter.finditer(text, start, end, concurrent=False, timeout=HIGHLIGHT_SECONDS)
            spans = list(islice((match.span() for match in found if match[0]), most))
        except TimeoutError:
            self._highlighter = None
            return []
        self._overtime = max(0, self._overtime + time.thread_time() - began - USUAL_HIGHLIGHT_SECONDS)
        if self._overtime > HIGHLIGHT_SECONDS:
            self._highlighter = None
        return spans

    def _match(self, texts: Strings) -> Mask:
        return to_numpy(pc.match_substring_regex(texts, options=self._options))
