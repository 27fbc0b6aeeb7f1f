"""Data as Python gives it: paths, or texts in memory with their labels."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from textclf.data import Dataset, ReadOptions, Source, from_memory
from textclf.errors import DataError, SettingsError
from textclf.sessions.store import PathLike
from textclf.settings import choose_options

Paths = PathLike | Sequence[PathLike]
Data = Paths | Iterable[str]


def take_read_options(choices: dict[str, Any]) -> dict[str, Any]:
    """What is left in `choices` is settings."""
    return {key: choices.pop(key) for key in list(choices) if key in ReadOptions.model_fields}


def given_data(
    data: Any, labels: Iterable[Any] | None, options: dict[str, Any], validation: Paths = (), test: Paths = ()
) -> Source | Dataset:
    if labels is None:
        if hasattr(data, "shape"):
            raise DataError("No labels", "texts in memory need their labels", 'Pass df["text"], df["label"].')
        read = choose_options(options)
        return Source(data=_paths(data), validation=_paths(validation), test=_paths(test), options=read)
    if options or validation or test:
        raise SettingsError(
            "Texts in memory take no reading options, validation or test", advice="Give files."
        )
    return from_memory(data, labels)


def _paths(paths: Paths) -> tuple[str, ...]:
    return tuple(os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))
