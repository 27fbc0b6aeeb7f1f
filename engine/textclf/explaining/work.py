"""Putting many texts through a model in portions, between which the work can be called off."""

from collections.abc import Iterable, Iterator

from textclf.cancelling import Cancelled, stop_if
from textclf.prediction import Model
from textclf.settings import MODELS


def is_slow(model: Model) -> bool:
    """An encoder takes about a hundred times as long over a text as the other models do."""
    return "encoder" in MODELS[model.card.settings.model].traits


def portions(model: Model, texts: Iterable[str], cancelled: Cancelled) -> Iterator[list[str]]:
    """Small ones where someone may change their mind, and else ones that keep every core busy."""
    characters = (2000 if is_slow(model) else 50_000) if cancelled else 1_000_000
    most_rows = max(2_000_000 // len(model.labels), 1)  # Each has a score for every label.
    portion: list[str] = []
    size = 0
    for text in texts:
        if size >= characters or len(portion) >= most_rows:
            stop_if(cancelled)
            yield portion
            portion, size = [], 0
        portion.append(text)
        size += len(text) + 1
    if portion:
        stop_if(cancelled)
        yield portion
