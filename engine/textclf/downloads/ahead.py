"""Fetching by name alone, ahead of a run on a machine with no network."""

from collections.abc import Generator
from pathlib import Path

from textclf.data import BUILTINS, ReadOptions, fetch
from textclf.encoders.locating import fetch_encoder
from textclf.errors import DataError, DownloadError, SettingsError
from textclf.sessions.events import Phase
from textclf.text.vectors import GLOVE_NAMES, fetch_vectors


def fetch_any(name: str, subset: str | None = None) -> Generator[Phase, None, str]:
    """Data, word vectors or an encoder. Returns where it now is."""
    if name in GLOVE_NAMES:
        path, _ = yield from fetch_vectors(name)
        return str(path)
    options = ReadOptions(subset=subset)
    if subset or name in BUILTINS or Path(name).expanduser().exists():
        return fetch(name, options)
    # A Hub id does not say which kind it is, and asking for a model is the quicker to fail.
    try:
        return str((yield from fetch_encoder(name)))
    except (DownloadError, SettingsError) as as_encoder:
        try:
            return fetch(name, options)
        except DataError as as_data:
            cause = f"as an encoder, {as_encoder.cause}; as data, {as_data.cause}"
            raise DownloadError(f"Cannot fetch {name}", cause, as_data.advice) from None
