"""Why a model gave its answer: each word's push, the nearest training rows, and a map of the texts."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.explaining.explanation import Explanation, WordWeight, explain
    from textclf.explaining.neighbours import Neighbour, Neighbours
    from textclf.explaining.text_map import TextMap

__all__ = ["Explanation", "Neighbour", "Neighbours", "TextMap", "WordWeight", "explain"]
__getattr__ = lazy_exports(
    __name__,
    {
        "Explanation": "explanation",
        "WordWeight": "explanation",
        "explain": "explanation",
        "Neighbour": "neighbours",
        "Neighbours": "neighbours",
        "TextMap": "text_map",
    },
)
