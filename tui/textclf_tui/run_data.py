"""Keeping the open data and the open run together, or else saying that they are not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from textual.content import Content

from textclf.phrases import clip
from textclf_tui.widgets.text import key_hint, plain

if TYPE_CHECKING:
    from textclf.data import Dataset
    from textclf.data.source import Source
    from textclf.sessions.session import Manifest
    from textclf.settings import Settings

NAME_CELLS = 24


def division(settings: Settings) -> dict[str, Any]:
    """The settings that decide the splits."""
    return {name: getattr(settings, name) for name in ("seed", "validation_share", "test_share")}


def trained_on(manifest: Manifest, source: Source | None) -> bool:
    """A recipe may have read the same files in its own way."""
    if manifest.source and source and manifest.settings.get("recipe"):
        return manifest.source.names == source.names
    return manifest.source == source


def _difference(manifest: Manifest, dataset: Dataset) -> str:
    """In words, or nothing if the run trained on this data."""
    if trained_on(manifest, dataset.source):
        return ""
    if manifest.source and dataset.source and manifest.source.names == dataset.source.names:
        return "The open run read this data in another way."
    theirs, ours = clip(manifest.data_name, NAME_CELLS), clip(dataset.name, NAME_CELLS)
    return f"The open run is of {'another ' * (theirs == ours)}{theirs}, not {ours}."


def warning(manifest: Manifest, dataset: Dataset) -> tuple[Content, Content]:
    """The difference, and the key that ends it."""
    words = _difference(manifest, dataset)
    remedy = key_hint("O", "opens its data", "app.open_run_data") if manifest.source else Content()
    return (plain(f"! {words}", "$warning"), remedy) if words else (Content(), Content())
