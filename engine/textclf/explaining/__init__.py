"""Why a model gave its answer: each word's push, the nearest training rows, and a map of the texts."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.explaining.explanation import Explanation as Explanation
    from textclf.explaining.explanation import WordWeight as WordWeight
    from textclf.explaining.explanation import explain as explain
    from textclf.explaining.neighbours import Neighbour as Neighbour
    from textclf.explaining.neighbours import Neighbours as Neighbours
    from textclf.explaining.text_map import TextMap as TextMap

__getattr__ = lazy_exports(__name__)
